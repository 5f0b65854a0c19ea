// Reading a conversation with a page of its messages. Pages are ranges of positions where they can be: given only a
// limit, the planner may take a long transcript for a short one, and sort it.
import type { Piece } from "../../dm/message.js";
import type { Excerpt } from "../../generated/dm.js";
import type { Statements } from "../database/statements.js";
import {
  CONVERSATION_ROW,
  type ConversationRow,
  createBindings,
  escaped,
  MAX_INTEGER,
  type MessageRow,
  messageRow,
  messagesFor,
} from "./rows.js";
import { timeIn } from "./schema.js";

/** The first `count` messages that changed after a version, or the `count` positions below one. */
export type PageQuery = { count: number } & ({ since: number } | { before: number });

/** A conversation and some of its messages, as of one instant. */
export interface Paged extends ConversationRow {
  messages: MessageRow[];
  /** Of a page by version: what was added since then to a message that is not in `messages`. */
  pieces: Piece[] | null;
  /** Names the history up to the present version. */
  stamp: string;
  /** Names the history up to the version `since`. */
  stampSince: string;
  /** The lowest position of a page by position. */
  lowest: number | null;
  queuePosition: number | null;
}

const isDialogue = ({ message }: MessageRow) => message?.author === "user" || message?.author === "ai";
const isNoAgentsNote = (row: MessageRow) => isDialogue(row) || !row.message?.note;

export function createTranscriptQueries({ request, ongoing }: Statements, schema: string) {
  /** Two histories that part at some version have different events after it, or the same at different times. */
  const stampAt = (version: string) =>
    `coalesce((select version || '.' || ${timeIn("entry")} from ${schema}.audit
      where instance = c.instance and version <= ${version} order by version desc limit 1), '0')`;

  const newestPosition = (source: string, instance: string) =>
    `(select position from ${source} where instance = ${instance} order by position desc limit 1)`;

  return {
    async page(id: string, role: "user" | "agent", page: PageQuery): Promise<Paged | undefined> {
      const { values, bind } = createBindings();
      const source = messagesFor(role, schema);
      const count = bind(page.count, "integer");
      const edge = bind("since" in page ? page.since : page.before, "integer");
      const [lowest, stampSince, range] =
        "since" in page
          ? ["null", stampAt(edge), `version > ${edge} order by version limit ${count}`]
          : [
              `greatest(least(${edge}, coalesce(${newestPosition(source, "c.instance")}, -1) + 1) - ${count}, 0)`,
              "''",
              `position >= lowest and position < ${edge} order by position`,
            ];
      const pieces =
        "since" in page
          ? `(select json_agg(piece order by version) from ${schema}.pieces p
              where instance = c.instance and version > ${edge}
                and (select version from ${schema}.messages where instance = p.instance and id = p.id) <= ${edge})`
          : "null";
      const [row] = await request<Paged>(
        `select ${CONVERSATION_ROW}, ${stampAt("c.version")} as stamp, ${stampSince} as "stampSince", lowest,
          array_to_json(array(
            select ${messageRow(schema)} from ${source} where instance = c.instance and ${range}
          )) as messages, ${pieces} as pieces,
          case when waiting_since is not null then (
            select count(*)::integer from ${schema}.conversations
            where queue = c.queue and waiting_since is not null
              and (waiting_since, instance) <= (c.waiting_since, c.instance)
          ) end as "queuePosition"
        from ${schema}.conversations c, lateral (select ${lowest}::integer as lowest offset 0) edge
        where id = ${bind(escaped(id), "text")}`,
        ...values,
      );
      return row;
    },

    /** The newest messages, oldest first and without agents' notes: of every author, or only of the user and the AI. */
    async newest(instance: string, count: number, of: "all" | "dialogue"): Promise<MessageRow[]> {
      const source = messagesFor("agent", schema);
      for (let span = 2 * count; ; span *= 4) {
        const found = await ongoing<{ row: MessageRow; lowest: number }>(
          `select ${messageRow(schema)} as row, lowest::float8
          from ${source}, (select ${newestPosition(source, "$1")} + 1 - $2::bigint as lowest) edge
          where instance = $1 and position >= lowest order by position`,
          instance,
          Math.min(span, MAX_INTEGER),
        );
        const wanted = found.map(({ row }) => row).filter(of === "all" ? isNoAgentsNote : isDialogue);
        if (wanted.length >= count || (found[0]?.lowest ?? 0) <= 0) return wanted.slice(-count);
      }
    },

    async message(instance: string, messageId: string): Promise<MessageRow[]> {
      const found = await ongoing<{ row: MessageRow }>(
        `select ${messageRow(schema)} as row from ${messagesFor("agent", schema)} where instance = $1 and id = $2`,
        instance,
        escaped(messageId),
      );
      return found.map(({ row }) => row);
    },

    /** A part of a message's text. Of a reply that is being written, it reads no piece that ends before that part. */
    async textOf(instance: string, { messageId, from, to }: Excerpt): Promise<string> {
      const [row] = await ongoing<Omit<MessageRow, "position">>(
        `select message, (select json_agg(piece order by version) from ${schema}.pieces
          where instance = $1 and id = $2 and ends_at > $3) as pieces
        from ${schema}.messages where instance = $1 and id = $2`,
        instance,
        escaped(messageId),
        from,
      );
      const parts = row ? [{ offset: 0, text: row.message.text }, ...(row.pieces ?? [])] : [];
      return parts.map(({ offset, text }) => text.slice(Math.max(from - offset, 0), Math.max(to - offset, 0))).join("");
    },

    /** The messages that record tool calls. */
    calls(instance: string): Promise<MessageRow[]> {
      return ongoing(
        `select position, message, null as pieces from ${schema}.notes
        where instance = $1 and author = 'ai' order by position`,
        instance,
      );
    },
  };
}
