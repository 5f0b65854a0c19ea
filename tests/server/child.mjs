// An authority in a process of its own. `startChild` runs this file.
import { fork } from "node:child_process";
import { once } from "node:events";
import { createAuthority } from "floorkeeper/server";

export async function startChild(t, config) {
  const child = fork(new URL(import.meta.url), [JSON.stringify(config)], { execArgv: [] });
  const exited = once(child, "exit");
  const kill = () => child.kill("SIGKILL") && exited;
  t.after(kill);
  async function next() {
    const [{ error, result }] = await once(child, "message");
    if (error) throw new Error(error);
    return result;
  }
  await next();
  return { kill, call: (...call) => child.send(call) && next() };
}

async function serve(config) {
  const authority = await createAuthority(config);
  process.on("message", ([method, ...args]) => answer(async () => authority[method](...args)));
}

const answer = (work) =>
  work().then(
    (result) => process.send({ result }),
    (error) => process.send({ error: error.message }),
  );

if (process.argv[1] === new URL(import.meta.url).pathname) await answer(() => serve(JSON.parse(process.argv[2])));
