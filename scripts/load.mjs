// Two server processes on one PostgreSQL, on loopback: `npm run load -- [claims] [kills] [speed]`.
import { cpus } from "node:os";
import "./build.mjs";
import { fail, progress } from "./lib/run.mjs";

const PARTS = ["claims", "kills", "speed"];
const chosen = process.argv.length > 2 ? process.argv.slice(2) : PARTS;
const unknown = chosen.find((name) => !PARTS.includes(name));
if (unknown) fail(`There is no part "${unknown}". The parts are: ${PARTS.join(", ")}`);

// It needs the package that was just built.
const { startCluster } = await import("./load/cluster.mjs");
const cluster = await startCluster();
try {
  const { rows } = await cluster.pool.query("show server_version");
  console.log(
    `\nNode ${process.versions.node}, PostgreSQL ${rows[0].server_version}, ${cpus().length} × ${cpus()[0]?.model}`,
  );
  for (const name of chosen) {
    progress(`Load run: ${name}`);
    await (await import(`./load/${name}.mjs`)).run(cluster);
  }
} finally {
  await cluster.stop();
}
