// Two server processes on one PostgreSQL, on loopback: `npm run load -- [claims] [kills] [sends] [burst] [idle] [speed]`.
import { cpus } from "node:os";
import { runSteps } from "../../scripts/lib/steps.mjs";

/** Each part has a database of its own. @param {string} name */
async function load(name) {
  // These need the package, which `runSteps` builds.
  const [{ startCluster }, { run, setup }] = await Promise.all([import("./cluster.mjs"), import(`./${name}.mjs`)]);
  const cluster = await startCluster(setup);
  try {
    const { rows } = await cluster.pool.query("show server_version");
    console.log(
      `Node ${process.versions.node}, PostgreSQL ${rows[0].server_version}, ${cpus().length} × ${cpus()[0]?.model}`,
    );
    await run(cluster);
  } finally {
    await cluster.stop();
  }
}

const PARTS = ["claims", "kills", "sends", "burst", "idle", "speed"];
await runSteps(Object.fromEntries(PARTS.map((name) => [name, () => load(name)])));
