// Held requests: each reads, and reads again when something that it read has changed.
import type { Clock } from "../core/clock.js";
import type { Listed, Lists } from "./lists.js";
import type { ConversationReader, Position, Reading, Role } from "./reader.js";
import type { Change } from "./tables/changes.js";
import type { Watch } from "./watch.js";

export interface InboxQuery {
  agentId: string;
  /** Absent for every queue. */
  queues?: readonly string[];
  /** How many waiting conversations. Default 200. */
  limit?: number;
}

export interface InboxRows {
  waiting: Listed[];
  mine: Listed[];
}

/** What a held request may read. It is woken by a change to any of it. */
export interface Reads {
  /** Needs no query while the client is up to date. */
  conversation(conversationId: string, position: Position, role: Role): Promise<Reading>;
  inbox(query: InboxQuery): Promise<InboxRows>;
}

export type Feed = ReturnType<typeof createFeed>;

const isAt = ({ since, instance, stamp }: Position, known: Reading) =>
  since === known.version && instance === known.instance && (stamp ?? known.stamp) === known.stamp;

export function createFeed(source: ConversationReader, lists: Lists, watch: Watch, clock: Clock) {
  /** Each ends one held request. */
  const enders = new Set<() => void>();
  let isClosed = false;

  async function inbox({ agentId, queues, limit = 200 }: InboxQuery): Promise<InboxRows> {
    const [waiting, mine] = await Promise.all([lists.waiting({ limit, queues }), lists.ownedBy(agentId)]);
    return { waiting, mine };
  }

  /** Reads that call `wake` when they are outdated. After `stop`, they watch nothing. */
  function watchedReads(wake: () => void): Reads & { stop(): void } {
    let stops: (() => void)[] | undefined = [];
    const untilStopped = (stop: () => void) => (stops ? stops.push(stop) : stop());
    return {
      stop() {
        for (const stop of stops ?? []) stop();
        stops = undefined;
      },

      async conversation(conversationId, position, role) {
        const { watched, stop } = watch.follow(conversationId, wake);
        untilStopped(stop);
        await watch.ready();
        const { known, outdatings } = watched;
        if (known && isAt(position, known)) return known;
        const reading = await source.read(conversationId, position, role);
        watch.remember(watched, outdatings, reading);
        return reading;
      },

      async inbox(query) {
        // Until the rows are here, nobody can say which changes concern them.
        const meanwhile: (Change | undefined)[] = [];
        let hear = (change?: Change) => void meanwhile.push(change);
        untilStopped(watch.listen((change) => hear(change)));
        await watch.ready();
        const rows = await inbox(query);
        const shown = new Map([...rows.waiting, ...rows.mine].map(({ instance, version }) => [instance, version]));
        hear = (change) => {
          if (!change || concerns(change, query, shown)) wake();
        };
        meanwhile.forEach(hear);
        return rows;
      },
    };
  }

  return {
    read: source.read,
    older: source.older,

    /** Runs `look` now, and after each change to what it read, until it has news or the wait is over. */
    async hold<Answer>(
      waitMs: number,
      signal: AbortSignal,
      look: (reads: Reads) => Promise<{ answer: Answer; isNews: boolean }>,
    ): Promise<Answer> {
      if (waitMs === 0 || isClosed || signal.aborted) return (await look({ conversation: source.read, inbox })).answer;
      let isOver = false;
      let wake = () => {};
      function end(): void {
        isOver = true;
        wake();
      }
      const cancel = clock.setTimer(end, waitMs);
      signal.addEventListener("abort", end);
      enders.add(end);
      let reads: ReturnType<typeof watchedReads> | undefined;
      try {
        for (;;) {
          const woken = new Promise<void>((resolve) => {
            wake = resolve;
          });
          reads = watchedReads(wake);
          const { answer, isNews } = await look(reads);
          if (!isNews) await woken;
          if (isNews || isOver) return answer;
          reads.stop();
        }
      } finally {
        reads?.stop();
        cancel();
        signal.removeEventListener("abort", end);
        enders.delete(end);
      }
    },

    /** Ends every wait, with no further query. */
    close(): void {
      isClosed = true;
      for (const end of enders) end();
    },
  };
}

/** `shown` has the version of each instance in the inbox. */
function concerns(
  { instance, version, owner, waitsIn }: Change,
  { agentId, queues }: InboxQuery,
  shown: ReadonlyMap<string, number>,
): boolean {
  const shownVersion = shown.get(instance);
  if (shownVersion !== undefined) return version > shownVersion;
  return owner === agentId || (typeof waitsIn === "string" && (queues?.includes(waitsIn) ?? true));
}
