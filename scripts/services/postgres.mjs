// A throwaway PostgreSQL on loopback, for the tests and the load run.
import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { toolCache, which } from "../lib/run.mjs";
import { ensureSystemProgram, installFromConda } from "../lib/tools.mjs";
import { createHome, isRoot, startDaemon } from "./daemon.mjs";
import { freePort } from "./port.mjs";

const DEBIAN = "/usr/lib/postgresql";
const CONDA = join(toolCache, "postgresql");

function findInitdb() {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => Number(b) - Number(a)) : [];
  const folders = [...versions.map((version) => join(DEBIAN, version)), CONDA];
  return which("initdb") ?? folders.map((folder) => join(folder, "bin/initdb")).find(existsSync);
}

/** Gives the folder of PostgreSQL's programs, and installs them if it can. */
function ensurePostgres() {
  // Root's tool cache is closed to the account that runs the server, so root installs Debian's.
  if (!findInitdb() && !isRoot) installFromConda(CONDA, ["postgresql"]);
  const advice = "Install PostgreSQL's server, and put initdb on the PATH.";
  return dirname(realpathSync(ensureSystemProgram(findInitdb, ["postgresql"], advice)));
}

/**
 * Starts an empty server. `stop` ends it and removes its files. Unless it is `durable`, commits do not wait for the disk.
 * @returns {Promise<{ url: string, programs: string, stop(): Promise<void> }>}
 */
export async function startPostgres({ durable = false } = {}) {
  const programs = ensurePostgres();
  const home = createHome("postgres");
  const [data, passwordFile] = [join(home.cwd, "data"), join(home.cwd, "password")];
  const password = randomBytes(16).toString("hex");
  writeFileSync(passwordFile, password);
  const setUp = ["--username=postgres", `--pwfile=${passwordFile}`, "--auth=password", "--encoding=UTF8", "--no-sync"];
  await promisify(execFile)(join(programs, "initdb"), [...setUp, data], home);
  const port = await freePort();
  const args = ["-D", data, "-h", "127.0.0.1", "-p", String(port), "-k", "", "-c", `fsync=${durable}`];
  const stop = await startDaemon(join(programs, "postgres"), args, home, "ready to accept connections", "SIGINT");
  return { url: `postgres://postgres:${password}@127.0.0.1:${port}/postgres`, programs, stop };
}
