import { share } from "../core/data.js";
import { createSaver } from "../core/saver.js";
import type { Turn, VoiceStore } from "../generated/voice.js";
import type { Host } from "./host.js";
import type { SessionChange, StoragePort } from "./ports.js";

/** A save that is under way. */
interface Saving {
  /** All that has been handed to the storage since it began. */
  since?: SessionChange;
  isOvertaken: boolean;
}

/** By storage and not by session, since the next session may begin while the last saves of one are under way. */
const underWay = new WeakMap<StoragePort, Set<Saving>>();

/** A save that lands after a newer one may bring back a forgotten turn, so the newer changes are then saved again. */
async function saveInOrder(storage: StoragePort, change: SessionChange): Promise<void> {
  const all = underWay.get(storage) ?? new Set();
  const older = [...all];
  const saving: Saving = { isOvertaken: false };
  for (const each of older) each.since = merged(each.since, change);
  underWay.set(storage, all.add(saving));
  try {
    await storage.save(change);
  } finally {
    all.delete(saving);
    for (const each of older) each.isOvertaken = true;
    if (saving.isOvertaken && saving.since) await saveInOrder(storage, saving.since);
  }
}

function merged(older: SessionChange | undefined, newer: SessionChange): SessionChange {
  const turns = new Map([...(older?.turns ?? []), ...newer.turns].map((turn) => [turn.seq, turn]));
  return { ...older, ...newer, turns: [...turns.values()] };
}

/** Hands the storage what has changed since the last save that succeeded. */
export function createSessionSaver(
  { clock, report, closing }: Host,
  storage: StoragePort,
  store: VoiceStore,
  isStored: boolean,
): { request(): void; saved(): Promise<void> } {
  const unsaved = new Map((isStored ? [] : store.turns()).map((turn): [number, Turn] => [turn.seq, turn]));
  let header = store.header();
  let savedHeader: unknown = header;
  let history: SessionChange["history"] = store.history();
  let lastWrite = Promise.resolve();
  let closingWrite: Promise<void> | undefined;

  async function write(): Promise<void> {
    header = share(header, store.header());
    for (const turn of store.takeUnsaved()) unsaved.set(turn.seq, turn);
    if (header === savedHeader && unsaved.size === 0) return;
    const change = { header, turns: [...unsaved.values()], ...(history && { history }) };
    savedHeader = undefined;
    await saveInOrder(storage, change);
    savedHeader = change.header;
    history = undefined;
    unsaved.clear();
  }

  /** Changes build on each other, so each waits for the one before, even for one that the saver has given up on. */
  function writeNext(): Promise<void> {
    const next = () => closingWrite ?? write();
    lastWrite = lastWrite.then(next, next);
    return lastWrite;
  }

  const saver = createSaver<never>(
    () => writeNext,
    clock,
    (error) => report(error, { source: "storage" }),
  );
  closing.addEventListener("abort", () => {
    // The state is about to be freed, and the next session on this storage must find all of it.
    closingWrite = write();
    closingWrite.catch(() => {});
    saver.request();
    saver.close();
  });
  return {
    request: () => saver.request(),
    saved() {
      saver.request();
      return writeNext();
    },
  };
}
