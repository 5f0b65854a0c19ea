import type { Clock } from "../core/clock.js";
import { backOffMs, sleep } from "./effects/calls.js";
import type { ConversationSnapshot, StoredMessage } from "./message.js";
import type { StoragePort } from "./ports.js";

export interface Saver {
  /** Saves soon, and then calls `next`. */
  save(changed: readonly StoredMessage[], next?: () => void): void;
  /** Resolves when all that has changed so far is saved. Rejects if the conversation closed and it could not be. */
  saved(): Promise<void>;
  /** Makes one last attempt at what is not yet saved. Call it while `snapshot` still works. */
  close(): void;
}

/** One save at a time. Changes that come meanwhile share the next. */
export function createSaver(
  storage: StoragePort,
  snapshot: () => ConversationSnapshot,
  clock: Clock,
  report: (error: unknown) => void,
): Saver {
  const closing = new AbortController();
  let unsaved = new Map<string, StoredMessage>();
  let waiting: (() => void)[] = [];
  let isDirty = false;
  let last: ConversationSnapshot | undefined;
  let saving: Promise<void> | undefined;

  async function drain(): Promise<void> {
    for (let attempt = 1; isDirty; ) {
      const [changed, served, isLast] = [unsaved, waiting, closing.signal.aborted];
      [unsaved, waiting, isDirty] = [new Map(), [], false];
      try {
        await storage.save(last ?? snapshot(), Array.from(changed.values()));
        attempt = 1;
      } catch (error) {
        report(error);
        if (isLast) throw error;
        for (const [id, message] of unsaved) changed.set(id, message);
        [unsaved, waiting, isDirty] = [changed, [...served, ...waiting], true];
        await sleep(clock, backOffMs(++attempt), closing.signal);
        continue;
      }
      for (const next of served) next();
    }
    saving = undefined;
  }

  function save(changed: readonly StoredMessage[], next?: () => void): void {
    for (const message of changed) unsaved.set(message.messageId, message);
    if (next) waiting.push(next);
    isDirty = true;
    if (saving) return;
    saving = Promise.resolve().then(drain);
    // It was reported, and `saved` passes it on.
    saving.catch(() => {});
  }

  return {
    save,
    saved: () => saving ?? Promise.resolve(),
    close() {
      if (saving) last = snapshot();
      closing.abort();
    },
  };
}
