// Adds a dump of today's schema to tests/fixtures: `node tests/server/write-dump.mjs`. Older dumps are never rewritten.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createAuthority } from "floorkeeper/server";
import { output, root } from "../../scripts/lib/run.mjs";
import { startPostgres } from "../../scripts/services/postgres.mjs";
import { held, until } from "./rig.mjs";

const postgres = await startPostgres();
const stuck = held();
// The clock is tied to the database's time at the start, and then goes back to a fixed one.
const opening = Date.now();
let now = () => opening;
const authority = await createAuthority({
  database: postgres.url,
  clock: { now: () => now(), setTimer: () => () => {} },
  model: { draft: stuck.port },
  moderation: "none",
  notify: stuck.port,
  route: () => "billing",
  translate: async ({ text, language }) => ({ text: `[${language}] ${text}` }),
});
const { dispatch } = authority;
await dispatch("probe", { type: "USER_OPTED_IN" });
const offset = (await authority.audit("probe"))[0].event.at - opening;
now = () => 1_700_000_000_000 - offset;
await authority.delete("probe");
await dispatch("c1", { type: "USER_OPTED_IN" });
await dispatch("c1", { type: "USER_MESSAGE", messageId: "m1", text: "Where is it?" });
await dispatch("waiting", { type: "REQUEST_HUMAN" });
await dispatch("waiting", { type: "NOTE_ADDED", agentId: "ana", messageId: "n1", text: "A regular" });
await dispatch("owned", { type: "USER_MESSAGE", messageId: "m1", text: "¿Dónde está? 🚂", tags: ["order"] });
await dispatch("owned", { type: "HUMAN_CLAIMED", agentId: "ana", agentLabel: "Ana", takeover: true });
await dispatch("owned", { type: "HUMAN_CLAIMED", agentId: "bo", takeover: true }, { requestId: "lost-claim" });
await dispatch("owned", { type: "HUMAN_MESSAGE", agentId: "ana", epoch: 1, messageId: "h1", text: "On its way." });
await authority.handler({ authenticate: () => ({ role: "agent", agentId: "ana" }) })(
  new Request("http://app.test/events?protocol=2&conversationId=owned", {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ requestId: "r1", event: { type: "TRANSLATE", messageId: "m1", language: "en" } }),
  }),
);
await until(async () => (await authority.view("owned")).messages[0].translations[0].text);
await authority.close();

const dump = output(join(postgres.programs, "pg_dump"), [
  "--inserts",
  "--no-owner",
  "--schema=floorkeeper",
  postgres.url,
]);
await postgres.stop();
// Comments, psql's own commands and session settings are no part of the format.
const statements = dump.split("\n").filter((line) => !/^($|--|\\|SET |SELECT pg_catalog.set_config)/.test(line));
const version = dump.match(/^INSERT INTO floorkeeper.migrations /gm).length;
writeFileSync(join(root, `tests/fixtures/database-${version}.sql`), `${statements.join("\n")}\n`, { flag: "wx" });
