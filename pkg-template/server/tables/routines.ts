// The read and the write of every event, as functions in the database. PostgreSQL keeps a function's plans, and planning
// costs more than running these. A prepared statement would need a session, which PgBouncer's transaction mode lacks.
// The newest migration installs them. To change one, add a migration that drops them, and move `routines` into it.
import { idHash, messageRow, messagesFor } from "./rows.js";

export const RATE_WINDOW_MS = 60_000;

/** A plan that was made while a table was nearly empty would scan it whole, and be kept after the table has grown. */
const SETTINGS = "language plpgsql set enable_seqscan = off";

/**
 * Counts a request, or gives the start of the window that is used up. Each new window clears a few expired ones away.
 * Rates have a table of their own, so that counting changes no conversation and wakes no client.
 */
const countRequest = (schema: string) =>
  `create function ${schema}.count_request(counter bytea, most bigint, at float8) returns float8 ${SETTINGS} as $body$
  declare counted integer;
  begin
    insert into ${schema}.rates as r values (counter, at, 1) on conflict (key) do update set
      since = case when abs(at - r.since) < ${RATE_WINDOW_MS} then r.since else at end,
      count = case when abs(at - r.since) < ${RATE_WINDOW_MS} then r.count + 1 else 1 end
    where r.count < most or abs(at - r.since) >= ${RATE_WINDOW_MS} returning count into counted;
    if counted is null then return (select since from ${schema}.rates where key = counter); end if;
    if counted = 1 then
      delete from ${schema}.rates where key = any(array(
        select key from ${schema}.rates where since <= at - ${RATE_WINDOW_MS} order by since limit 8 for update skip locked));
    end if;
    return null;
  end $body$;`;

const loadConversation = (schema: string) =>
  `create function ${schema}.load_conversation(
    wanted text, message_id text, request_id text, with_jobs boolean, counter text, most bigint, at float8
  ) returns json ${SETTINGS} as $body$
  declare loaded json; is_repeat boolean; opted_out boolean; limited_since float8;
  begin
    select json_build_object(
      'instance', instance::text, 'version', version, 'head', head, 'waitingSince', waiting_since, 'updatedAt', updated_at,
      'found', (select ${messageRow(schema)} from ${messagesFor("agent", schema)}
        where instance = c.instance and id = message_id limit 1),
      'receipt', r.receipt,
      'jobs', (select json_agg(json_build_object('version', version, 'place', place)) from ${schema}.jobs
        where instance = c.instance and with_jobs)
    ), r.receipt is not null into loaded, is_repeat
    from ${schema}.conversations c
    left join lateral (select receipt from ${schema}.requests where instance = c.instance and id = request_id limit 1) r on true
    where c.id = wanted;
    if loaded is null then
      opted_out := exists (select from ${schema}.opt_outs where id_hash = ${idHash("wanted")});
    end if;
    if counter is not null and is_repeat is not true then
      limited_since := ${schema}.count_request(${idHash("counter")}, most, at);
    end if;
    return json_build_object('row', loaded, 'optedOut', opted_out, 'limitedSince', limited_since);
  end $body$;`;

const putMessages = (schema: string, table: "messages" | "notes") =>
  `if given -> '${table}' <> '[]' then
    insert into ${schema}.${table} (instance, id, position, version, author, shown, message)
    select won, id, position, version, author, shown, message::json from jsonb_to_recordset(given -> '${table}')
      as (id text, "position" integer, version integer, author text, shown boolean, message text)
    on conflict (instance, id) do update set version = excluded.version, shown = excluded.shown, message = excluded.message;
  end if;`;

const COLUMNS =
  "version, head, deadline, waiting_since, updated_at, mode, owner, queue, opted_out, read_marks, changed_by";
const VALUES = `(given ->> 'version')::integer, (given ->> 'head')::json, (given ->> 'deadline')::float8,
  (given ->> 'waitingSince')::float8, (given ->> 'updatedAt')::float8, given ->> 'mode', given ->> 'owner',
  given ->> 'queue', (given ->> 'optedOut')::boolean, given -> 'readMarks', txid_current()`;

/** The update finds its row by id alone, because several indexes hold the instance and a kept plan may pick the wrong one. */
const commitConversation = (schema: string) =>
  `create function ${schema}.commit_conversation(wanted text, read_instance text, read_version integer, given jsonb)
  returns text ${SETTINGS} as $body$
  declare won bigint;
  begin
    if read_instance is null then
      insert into ${schema}.conversations (${COLUMNS}, created_at, id)
      values (${VALUES}, (given ->> 'updatedAt')::float8, wanted)
      on conflict (id) do nothing returning instance into won;
      delete from ${schema}.opt_outs where id_hash = ${idHash("wanted")} and won is not null;
    else
      update ${schema}.conversations set (${COLUMNS}) = (${VALUES})
      where id = wanted and instance::text = read_instance and version = read_version returning instance into won;
    end if;
    if won is null then return null; end if;

    ${putMessages(schema, "messages")}
    ${putMessages(schema, "notes")}
    if given -> 'amendedIds' <> '[]' then
      delete from ${schema}.pieces where instance = won and (given -> 'amendedIds') ? id;
    end if;
    if given -> 'pieces' <> '[]' then
      insert into ${schema}.pieces (instance, version, id, ends_at, piece)
      select won, version, id, "endsAt", piece::json
      from jsonb_to_recordset(given -> 'pieces') as (version integer, id text, "endsAt" integer, piece text);
    end if;
    if given -> 'audit' <> '[]' then
      insert into ${schema}.audit (instance, version, entry)
      select won, version, entry::json from jsonb_to_recordset(given -> 'audit') as (version integer, entry text);
    end if;
    if given -> 'jobs' <> '[]' then
      insert into ${schema}.jobs (instance, version, job, place, holder, holder_until)
      select won, version, job::json, place, holder, until
      from jsonb_to_recordset(given -> 'jobs') as (version integer, job text, place integer, holder text, until float8);
    end if;
    if given -> 'endedJobs' <> '[]' then
      delete from ${schema}.jobs where instance = won and (given -> 'endedJobs') @> to_jsonb(version);
    end if;
    if given ->> 'requestId' is not null then
      insert into ${schema}.requests (instance, id, receipt)
      values (won, given ->> 'requestId', (given ->> 'receipt')::json);
    end if;
    return won;
  end $body$;`;

/** Two calls that give the same number were answered by a cache. */
const drawNumber = (schema: string) =>
  `create function ${schema}.draw_number() returns float8 language sql as 'select random()';`;

export const routines = (schema: string) =>
  [countRequest, loadConversation, commitConversation, drawNumber].map((routine) => routine(schema)).join("\n");
