// Held requests: each reads, and reads again when something that it read has changed.
import type { Clock } from "../core/clock.js";
import type { Listed, Lists, Viewer } from "./lists.js";
import type { ConversationReader, Position, Reading, Role } from "./reader.js";
import type { News, Watch } from "./watch.js";

/** How many waiting conversations an inbox lists. */
const MOST_WAITING = 200;

export interface InboxRows {
  waiting: Listed[];
  mine: Listed[];
}

/** What a held request may read. It is woken by a change to any of it. */
export interface Reads {
  /** Needs no query while the client is up to date. */
  conversation(conversationId: string, position: Position, role: Role): Promise<Reading>;
  inbox(viewer: Viewer): Promise<InboxRows>;
}

export type Feed = ReturnType<typeof createFeed>;

const isAt = ({ since, instance, stamp }: Position, known: Reading) =>
  since === known.version && instance === known.instance && (stamp ?? known.stamp) === known.stamp;

async function readInbox(lists: Lists, viewer: Viewer): Promise<InboxRows> {
  const [waiting, mine] = await Promise.all([lists.waiting(MOST_WAITING, viewer), lists.ownedBy(viewer)]);
  return { waiting, mine };
}

/** Whether news may change an inbox. `shown` has the version of each instance in it. */
async function concerns(news: News, viewer: Viewer, shown: ReadonlyMap<string, number>): Promise<boolean> {
  if (news === "unknown") return true;
  if ("deleted" in news) return news.deleted.some((instance) => shown.has(instance));
  const { conversationId, instance, version, owner, waitsIn } = news;
  const shownVersion = shown.get(instance);
  if (shownVersion !== undefined) return version > shownVersion;
  const waitsForViewer = typeof waitsIn === "string" && (viewer.queues?.includes(waitsIn) ?? true);
  return (owner === viewer.agentId || waitsForViewer) && (await viewer.partyIn(conversationId)) !== undefined;
}

/** Reads that call `wake` when they are outdated. After `stop`, they watch nothing. */
function watchedReads(source: ConversationReader, lists: Lists, watch: Watch, wake: () => void) {
  let stops: (() => void)[] | undefined = [];
  const untilStopped = (stop: () => void) => (stops ? stops.push(stop) : stop());
  const reads: Reads = {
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

    async inbox(viewer) {
      // Which changes concern the inbox depends on its rows, so those that come during the read are judged after it.
      const meanwhile: News[] = [];
      let hear = (news: News) => void meanwhile.push(news);
      untilStopped(watch.listen((news) => hear(news)));
      await watch.ready();
      const rows = await readInbox(lists, viewer);
      const shown = new Map([...rows.waiting, ...rows.mine].map(({ instance, version }) => [instance, version]));
      hear = (news) => void concerns(news, viewer, shown).then((isConcerned) => isConcerned && wake());
      meanwhile.forEach(hear);
      return rows;
    },
  };
  function stop(): void {
    for (const stopOne of stops ?? []) stopOne();
    stops = undefined;
  }
  return { ...reads, stop };
}

export function createFeed(source: ConversationReader, lists: Lists, watch: Watch, clock: Clock) {
  const unwatched: Reads = { conversation: source.read, inbox: (viewer) => readInbox(lists, viewer) };
  /** Each ends one held request. */
  const enders = new Set<() => void>();
  let isClosed = false;

  return {
    read: source.read,
    older: source.older,

    /** Runs `look` now, and after each change to what it read, until it has news or the wait is over. */
    async hold<Answer>(
      waitMs: number,
      signal: AbortSignal,
      look: (reads: Reads) => Promise<{ answer: Answer; isNews: boolean }>,
    ): Promise<Answer> {
      if (waitMs === 0 || isClosed || signal.aborted) return (await look(unwatched)).answer;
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
          reads = watchedReads(source, lists, watch, wake);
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
