// What held requests wait for. One query in each poll finds what has changed, however many of them there are.
import type { Clock } from "../core/clock.js";
import type { Reading } from "./reader.js";
import type { Tables } from "./tables/all.js";
import type { Change, Horizon } from "./tables/changes.js";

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

/** Hears of every change. It is given nothing when any conversation may have changed. */
export type ChangeListener = (change?: Change) => void;

export type Watch = ReturnType<typeof createWatch>;

export function createWatch(tables: Tables, clock: Clock) {
  const conversations = new Map<string, Watched>();
  const listeners = new Set<ChangeListener>();
  let horizon: Promise<Horizon> | undefined;
  let mayQueuesHaveMoved = false;

  function wake({ wakers }: Watched): void {
    for (const waker of wakers) waker();
  }

  function outdate(watched: Watched): void {
    watched.known = undefined;
    watched.outdatings++;
    wake(watched);
  }

  /** Without a change, the conversation does not exist. */
  function compare(watched: Watched, change: Change | undefined): void {
    const { known } = watched;
    if (!known || known.instance !== change?.instance || known.version !== (change?.version ?? 0)) outdate(watched);
  }

  function notice(conversationId: string, change: Change | undefined): void {
    const watched = conversations.get(conversationId);
    if (watched) compare(watched, change);
    for (const listener of listeners) listener(change);
  }

  async function compareAll(): Promise<void> {
    const asked = [...conversations];
    const current = await tables.changes.current(asked.map(([id]) => id));
    for (const [id, watched] of asked) compare(watched, current.get(id));
    for (const listener of listeners) listener();
  }

  function outdateAll(): void {
    for (const watched of conversations.values()) outdate(watched);
    for (const listener of listeners) listener();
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
    const { changes, ...next } = await tables.changes.since(last);
    for (const change of changes) notice(change.conversationId, change);
    if (next.era !== last.era || BigInt(next.next) < BigInt(last.next)) outdateAll();
    else if (next.deletions !== last.deletions) await compareAll();
    if (mayQueuesHaveMoved || changes.length > 0 || next.deletions !== last.deletions) await renumberQueues();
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
        // Other requests wait on what is known. If it were replaced, the next look would find nothing to wake them for.
        if (known.version !== version || known.instance !== instance || known.stamp !== stamp) outdate(watched);
        return;
      }
      watched.known = { version, instance, stamp, messages: [], state, queuePosition };
      // The queue may have moved while this was read.
      mayQueuesHaveMoved ||= queuePosition !== undefined;
    },

    listen(listener: ChangeListener): () => void {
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
