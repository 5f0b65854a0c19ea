// What clients read: the changes after a version, at once or as soon as there are any.
import type { Clock } from "../core/clock.js";
import { initialState, redact } from "../dm/pure.js";
import type { Cursor, Update } from "../dm/remote/protocol.js";
import type { Options } from "../generated/dm.js";
import type { Tables } from "./tables.js";
import { gone } from "./writer.js";

const PAGE = 200;

interface Watcher extends Cursor {
  wake(): void;
}

export type Feed = ReturnType<typeof createFeed>;

export function createFeed(tables: Tables, clock: Clock, options: Options) {
  const watchers = new Map<string, Set<Watcher>>();
  let isClosed = false;

  async function read(conversationId: string, { since, instance }: Cursor): Promise<Update> {
    const row = await tables.changesSince(conversationId, since, PAGE);
    // A cursor from the future belongs to a conversation that was deleted, or restored from a backup.
    if ((instance !== undefined && instance !== row?.instance) || since > (row?.version ?? 0)) throw gone();
    if (!row) return { version: 0, messages: [], state: initialState(conversationId, options) };
    const messages = (row.messages ?? []).map(({ position, message }) => ({ position, message }));
    const last = row.messages?.[PAGE - 1];
    if (last && last.version < row.version) return { version: last.version, instance: row.instance, messages };
    return { version: row.version, instance: row.instance, messages, state: redact(row.head.state) };
  }

  function wake(conversationId: string): void {
    for (const watcher of watchers.get(conversationId) ?? []) watcher.wake();
  }

  return {
    read,
    wake,

    /** Ends every wait, with no further query. */
    close(): void {
      isClosed = true;
      for (const conversationId of watchers.keys()) wake(conversationId);
    },

    /** As `read`, but waits up to `waitMs` for something new. */
    async next(conversationId: string, cursor: Cursor, waitMs: number, signal: AbortSignal): Promise<Update> {
      // Watch before reading, so that no commit falls between the two.
      const watcher: Watcher = { ...cursor, wake() {} };
      const woken = new Promise<void>((resolve) => {
        watcher.wake = resolve;
      });
      const others = watchers.get(conversationId) ?? new Set();
      watchers.set(conversationId, others.add(watcher));
      const cancel = clock.setTimer(watcher.wake, waitMs);
      signal.addEventListener("abort", watcher.wake);
      try {
        const update = await read(conversationId, cursor);
        if (update.version > cursor.since || waitMs === 0 || signal.aborted) return update;
        await woken;
        return signal.aborted || isClosed ? update : await read(conversationId, cursor);
      } finally {
        cancel();
        signal.removeEventListener("abort", watcher.wake);
        others.delete(watcher);
        if (others.size === 0) watchers.delete(conversationId);
      }
    },

    /** Wakes those whose conversation another process has changed. One query serves them all. */
    async look(): Promise<void> {
      const asked = [...watchers].map(([id, waiting]) => [id, [...waiting]] as const);
      if (asked.length === 0) return;
      const found = await tables.versions(asked.map(([id]) => id));
      for (const [id, waiting] of asked) {
        const { version = 0, instance } = found.get(id) ?? {};
        for (const watcher of waiting) {
          if (watcher.since !== version || (watcher.instance ?? instance) !== instance) watcher.wake();
        }
      }
    },
  };
}
