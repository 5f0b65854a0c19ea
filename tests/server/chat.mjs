// What the tests of streams and of calls share.
import { PassThrough } from "node:stream";
import { until } from "./rig.mjs";

/** A model whose newest request streams what the test writes. `null` ends the reply. */
export function handStreamed() {
  const requests = [];
  let stream;
  function draft(request) {
    requests.push(request);
    stream = new PassThrough({ objectMode: true });
    return stream;
  }
  async function write(...items) {
    await until(() => stream?.writable);
    for (const item of items) item === null ? stream.end() : stream.write(item);
  }
  return { model: { draft }, requests, write };
}

export const inboxOf = async ({ call }, who) => (await call(who, "inbox", { method: "POST", body: "{}" })).lists;

/** All that the schema's tables hold, as text. */
export async function everyRow({ database, schema, rowsOf }) {
  const { rows } = await database.query("select tablename from pg_tables where schemaname = $1 order by 1", [schema]);
  return JSON.stringify(await Promise.all(rows.map(({ tablename }) => rowsOf(tablename))));
}
