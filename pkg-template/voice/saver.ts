import { share } from "../core/data.js";
import { FloorkeeperError } from "../core/error.js";
import type { Turn, VoiceStore } from "../generated/voice.js";
import type { Host } from "./host.js";
import type { StoragePort } from "./ports.js";

/** After this long, a save that failed is made again and one that hangs is reported. */
const PATIENCE_MS = 5000;

/** Hands each change to the storage. Gives the function that asks for a save, which changes in quick succession share. */
export function createSaver(
  { clock, report, closing }: Host,
  storage: StoragePort,
  store: VoiceStore,
  isStored: boolean,
): () => Promise<void> {
  const unsaved = new Map((isStored ? [] : store.turns()).map((turn): [number, Turn] => [turn.seq, turn]));
  let header = store.header();
  let savedHeader: unknown = header;
  let history: ReturnType<VoiceStore["history"]> | undefined = store.history();
  let last: Promise<void> = Promise.resolve();
  let isQueued = false;
  let cancelTimer: (() => void) | undefined;

  const reportFault = (error: unknown) => report(error, { source: "storage" });

  async function save(): Promise<void> {
    header = share(header, store.header());
    for (const turn of store.takeUnsaved()) unsaved.set(turn.seq, turn);
    const change = { header, turns: [...unsaved.values()], ...(history && { history }) };
    cancelTimer?.();
    if (header === savedHeader && unsaved.size === 0) return;
    let retry: () => unknown = () =>
      reportFault(new FloorkeeperError("limit_exceeded", "storage.save", "has not answered"));
    if (!closing.aborted) cancelTimer = clock.setTimer(() => retry(), PATIENCE_MS);
    savedHeader = undefined;
    try {
      await storage.save(change);
    } catch (error) {
      retry = request;
      reportFault(error);
      throw error;
    }
    cancelTimer?.();
    savedHeader = change.header;
    history = undefined;
    unsaved.clear();
  }

  function track(saving: Promise<void>): void {
    last = saving;
    last.catch(() => {});
  }

  function request(): Promise<void> {
    if (!isQueued && !closing.aborted) {
      isQueued = true;
      const next = () => {
        isQueued = false;
        return closing.aborted ? last : save();
      };
      track(last.then(next, next));
    }
    return last;
  }

  // The state is about to be freed, and the next session on this storage must find all of it.
  closing.addEventListener("abort", () => track(save()));
  return request;
}
