// Lists of conversations, each read along an index.
import type { Statements } from "../database/statements.js";
import {
  CONVERSATION_ROW,
  type ConversationKey,
  type ConversationRow,
  createBindings,
  escaped,
  type MessageRow,
  messageRow,
  messagesFor,
  unescaped,
} from "./rows.js";

export interface ListRow extends ConversationRow {
  createdAt: number;
  updatedAt: number;
  waitingSince: number | null;
  /** Its newest message that is no notice. */
  last: MessageRow | null;
  /** Present if the list was read for an agent. */
  unread: number | null;
}

/** A conversation's place in the waiting list. */
export interface InLine extends ConversationKey {
  waitingSince: number;
}

export interface ListFilter {
  mode?: string;
  owner?: string;
  queue?: string;
  updatedBefore?: number;
  /** The last row of the page before. */
  after?: Pick<ListRow, "updatedAt" | "instance">;
}

type Bind = ReturnType<typeof createBindings>["bind"];

export function createListQueries({ request, ongoing }: Statements, schema: string) {
  const everyMessage = `${messagesFor("agent", schema)} where instance = c.instance`;

  /**
   * Counts what lies past an agent's read mark, without notices and tool calls (notes of the AI's). A conversation from
   * before schema 3 has no marks, so there the agent's last message stands for theirs.
   */
  const unreadBy = (agentId: string, bind: Bind) =>
    `(select count(*)::integer from (
      select instance, position from ${schema}.messages where author <> 'system' and shown
      union all select instance, position from ${schema}.notes where author = 'human'
    ) written where instance = c.instance and position > coalesce(
      (c.read_marks ->> ${bind(escaped(agentId), "text")})::integer,
      (select max(position) from ${everyMessage} and author = 'human'
        and strpos(message::text, ${bind(`"agentId":${JSON.stringify(agentId)}`, "text")}) > 0),
      -1))`;

  const select = (reader: string | undefined, bind: Bind) =>
    `select ${CONVERSATION_ROW}, created_at as "createdAt", updated_at as "updatedAt", waiting_since as "waitingSince",
      (select ${messageRow(schema)} from ${schema}.messages m
        where instance = c.instance and author <> 'system' and shown order by position desc limit 1) as last,
      ${reader === undefined ? "null" : unreadBy(reader, bind)} as unread
    from ${schema}.conversations c`;

  return {
    /** The most recently changed first. `reader` is the agent whose unread messages are counted. */
    recent(
      { mode, owner, queue, updatedBefore, after }: ListFilter,
      limit: number,
      reader?: string,
    ): Promise<ListRow[]> {
      const { values, bind } = createBindings();
      const conditions = ["true"];
      for (const [column, value] of Object.entries({ mode, owner, queue })) {
        if (value !== undefined) conditions.push(`${column} = ${bind(escaped(value), "text")}`);
      }
      if (updatedBefore !== undefined) conditions.push(`updated_at < ${bind(updatedBefore, "float8")}`);
      if (after) {
        const last = `${bind(after.updatedAt, "float8")}, ${bind(after.instance, "bigint")}`;
        conditions.push(`(updated_at, c.instance) < (${last})`);
      }
      const order = `order by updated_at desc, c.instance desc limit ${bind(limit, "bigint")}`;
      return request(`${select(reader, bind)} where ${conditions.join(" and ")} ${order}`, ...values);
    },

    /** Who waits behind `after`, the longest wait first, in any queue or in one of these. */
    line(queues: readonly string[] | undefined, after: InLine | undefined, limit: number): Promise<InLine[]> {
      return request(
        `select ${unescaped("id")} as "conversationId", c.instance::text, waiting_since as "waitingSince"
        from ${schema}.conversations c
        where waiting_since is not null and ($1::text[] is null or queue = any($1))
          and (waiting_since, c.instance) > ($2::float8, $3::bigint)
        order by waiting_since, c.instance limit $4`,
        queues?.filter((queue) => queue !== "").map(escaped) ?? null,
        after?.waitingSince ?? -Number.MAX_VALUE,
        after?.instance ?? 0,
        limit,
      );
    },

    /** Those of these conversations that still wait, the longest wait first. */
    waiting(keys: readonly ConversationKey[], reader?: string): Promise<ListRow[]> {
      const { values, bind } = createBindings();
      const instances = keys.map(({ instance }) => instance);
      const where = `c.instance = any(${bind(instances, "bigint[]")}) and waiting_since is not null`;
      return request(`${select(reader, bind)} where ${where} order by waiting_since, c.instance`, ...values);
    },

    /** The place in its queue of each of these instances that waits. */
    async queuePositions(instances: readonly string[]): Promise<Map<string, number>> {
      const found = await ongoing<{ instance: string; place: number }>(
        `select instance::text, place::integer from (
          select instance, row_number() over (partition by queue order by waiting_since, instance) as place
          from ${schema}.conversations where waiting_since is not null
        ) line where instance = any($1::bigint[])`,
        instances,
      );
      return new Map(found.map(({ instance, place }) => [instance, place]));
    },
  };
}
