// The server of the streaming benchmarks, and what the machine spends while it works.
import { cpus } from "node:os";
import { startCluster } from "../load/cluster.mjs";

export async function startMachine() {
  const cluster = await startCluster({ script: new URL("server.mjs", import.meta.url), size: 1 });
  const [server] = cluster.live;
  if (!server) throw new Error("no server started");
  const { work, url } = server;

  async function cpuSoFar() {
    const { user, system } = process.cpuUsage();
    const busy = cpus().reduce((sum, { times }) => sum + times.user + times.nice + times.sys + times.irq, 0);
    return { at: performance.now(), busy, clients: (user + system) / 1000, server: (await work("usage", false)).cpuMs };
  }

  /**
   * Runs `load`, and gives its result with the share of one core that each part of the machine took.
   * @template Result @param {() => Promise<Result>} load
   */
  async function withCpu(load) {
    const before = await cpuSoFar();
    const result = await load();
    const after = await cpuSoFar();
    const share = (/** @type {keyof typeof after} */ name) =>
      (100 * (after[name] - before[name])) / (after.at - before.at);
    /** @type {[string, number][]} */
    const cpu = [
      ["  % of a core: the server process", share("server")],
      ["  % of a core: the clients", share("clients")],
      ["  % of a core: PostgreSQL and all else", share("busy") - share("server") - share("clients")],
    ];
    return { result, cpu };
  }

  return { url, work, withCpu, pool: cluster.pool, stop: cluster.stop };
}
