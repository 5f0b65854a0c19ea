// What held requests wait for. One query in each poll finds what has changed, however many of them there are.
import type { Clock } from "../core/clock.js";
import type { Reading } from "./reader.js";
import type { Tables } from "./tables/all.js";
import type { Change, Horizon, Look } from "./tables/changes.js";
import { DELETIONS_KEPT_S } from "./tables/schema.js";

/** A conversation stays watched this long after its last request, so that the client's next one needs no query. */
const LINGER_MS = 5000;

/** One conversation that requests wait for. */
export interface Watched {
  /** Its last reading, without messages, for as long as that is current. */
  known?: Reading;
  /** Counts the times that it was outdated, so that a read can tell whether that happened meanwhile. */
  outdatings: number;
  wakers: Set<() => void>;
  leftAt: number;
}

/** A conversation that changed, the instances that were deleted, or `unknown` if anything may have changed. */
export type News = Change | { deleted: readonly string[] } | "unknown";

type Listener = (news: News) => void;

export type Watch = ReturnType<typeof createWatch>;

function wake({ wakers }: Watched): void {
  for (const waker of wakers) waker();
}

function outdate(watched: Watched): void {
  watched.known = undefined;
  watched.outdatings++;
  wake(watched);
}

/** With nothing known, a read may be under way, and any news may be newer than it. */
function isOutdatedBy(news: News, known: Reading | undefined): boolean {
  if (!known || news === "unknown") return true;
  if ("deleted" in news) return known.instance !== undefined && news.deleted.includes(known.instance);
  return known.instance !== news.instance || known.version !== news.version;
}

/** A look is complete unless the database was restarted or restored, or has since forgotten its deletions. */
const isComplete = (look: Look, last: Horizon) =>
  look.era === last.era && BigInt(look.next) >= BigInt(last.next) && look.at - last.at < DELETIONS_KEPT_S / 2;

export function createWatch(tables: Tables, clock: Clock) {
  const conversations = new Map<string, Watched>();
  const listeners = new Set<Listener>();
  let horizon: Promise<Horizon> | undefined;
  let mayQueuesHaveMoved = false;

  function notice(news: News): void {
    const named = typeof news === "object" && "conversationId" in news;
    for (const watched of named ? [conversations.get(news.conversationId)] : conversations.values()) {
      if (watched && isOutdatedBy(news, watched.known)) outdate(watched);
    }
    for (const listener of listeners) listener(news);
  }

  async function renumberQueues(): Promise<void> {
    mayQueuesHaveMoved = false;
    const waiting = [...conversations.values()].flatMap((watched) =>
      watched.known?.queuePosition ? { watched, known: watched.known } : [],
    );
    if (waiting.length === 0) return;
    const places = await tables.lists.queuePositions(waiting.map(({ known }) => known.instance as string));
    for (const { watched, known } of waiting) {
      const queuePosition = places.get(known.instance as string);
      if (watched.known !== known || !queuePosition || queuePosition === known.queuePosition) continue;
      watched.known = { ...known, queuePosition };
      wake(watched);
    }
  }

  async function advance(last: Horizon): Promise<void> {
    const look = await tables.changes.since(last);
    const { changes, deleted, ...next } = look;
    for (const change of changes) notice(change);
    if (deleted.length > 0) notice({ deleted });
    if (!isComplete(look, last)) notice("unknown");
    if (mayQueuesHaveMoved || changes.length + deleted.length > 0) await renumberQueues();
    horizon = Promise.resolve(next);
  }

  return {
    /** This process has changed or deleted a conversation. */
    notice,

    /** Resolves once every later change is certain to be noticed. Call it after `follow` or `listen`, and then read. */
    async ready(): Promise<void> {
      horizon ??= tables.changes.since(undefined).catch((error) => {
        horizon = undefined;
        throw error;
      });
      await horizon;
    },

    follow(conversationId: string, waker: () => void): { watched: Watched; stop(): void } {
      const watched = conversations.get(conversationId) ?? { outdatings: 0, wakers: new Set(), leftAt: 0 };
      conversations.set(conversationId, watched);
      watched.wakers.add(waker);
      function stop(): void {
        watched.wakers.delete(waker);
        watched.leftAt = clock.now();
      }
      return { watched, stop };
    },

    /** Keeps a reading, unless the conversation was outdated after `outdatings` was read. */
    remember(watched: Watched, outdatings: number, reading: Reading): void {
      const { version, instance, stamp, state, queuePosition } = reading;
      if (watched.outdatings !== outdatings) return;
      const { known } = watched;
      if (known) {
        // Other requests wait on the older reading. Replacing it would hide this change from the next look, so wake them.
        if (known.version !== version || known.instance !== instance || known.stamp !== stamp) outdate(watched);
        return;
      }
      watched.known = { version, instance, stamp, messages: [], state, queuePosition };
      // The queue may have moved while this was read.
      mayQueuesHaveMoved ||= queuePosition !== undefined;
    },

    listen(listener: Listener): () => void {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },

    /** Finds what other processes have changed. With nobody waiting, it asks nothing. */
    async look(): Promise<void> {
      const last = await horizon;
      const now = clock.now();
      for (const [id, { wakers, leftAt }] of conversations) {
        if (wakers.size === 0 && now - leftAt > LINGER_MS) conversations.delete(id);
      }
      if (conversations.size + listeners.size === 0) horizon = undefined;
      else if (last) await advance(last);
    },
  };
}
