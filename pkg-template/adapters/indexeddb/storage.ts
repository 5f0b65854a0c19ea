import { FloorkeeperError } from "../../core/error.js";
import type { Turn } from "../../generated/voice.js";
import { assemble } from "../../voice/assemble.js";
import type { StoragePort } from "../../voice/ports.js";
import { connect, erase, read, write } from "./database.js";

/** One voice session in the browser's IndexedDB. It serves one running session at a time. */
export interface IndexedDbStorage extends StoragePort {
  /** Closes the connection once the saves under way are done. Close the session first. */
  close(): void;
}

/** Reads the session stored under `key`, if any, and gives the port that goes on saving it. */
export async function openIndexedDbStorage(key: string): Promise<IndexedDbStorage> {
  checkKey(key);
  const database = await connect();
  const stored = await read(database, key);
  const writer = Math.random().toString(36).slice(2);
  const { head: opened, turns } = stored;
  // Kept current, so that a component that mounts again goes on from the last save, even one still under way.
  let { history } = stored;
  let header = opened?.header;
  /** What a failed save left out. The session that would offer it again may have closed. */
  const unwritten = new Set<number>();
  let writtenHistory = history;
  let hasWritten = false;

  /** Saving over another tab's work would mix two conversations, or bring back a turn that it forgot. */
  const mayFollow: Parameters<typeof write>[4] = (head) =>
    head?.writer === writer || (!hasWritten && head?.writer === opened?.writer && head?.revision === opened?.revision);

  return {
    load: () => header && assemble(header, history, turns),
    async save(change) {
      header = change.header;
      history = change.history ?? history;
      for (const turn of change.turns) {
        turns[turn.seq] = turn;
        unwritten.add(turn.seq);
      }
      const due = {
        header,
        history: history === writtenHistory ? undefined : history,
        turns: Array.from(unwritten, (seq) => turns[seq] as Turn),
      };
      await write(database, key, writer, due, mayFollow);
      hasWritten = true;
      writtenHistory = due.history ?? writtenHistory;
      for (const turn of due.turns) if (turns[turn.seq] === turn) unwritten.delete(turn.seq);
    },
    close: () => database.close(),
  };
}

/** Erases the session stored under `key`. A session that still runs on it can no longer save. */
export async function deleteIndexedDbSession(key: string): Promise<void> {
  checkKey(key);
  const database = await connect();
  try {
    await erase(database, key);
  } finally {
    database.close();
  }
}

function checkKey(key: string): void {
  if (typeof key !== "string" || !key)
    throw new FloorkeeperError("invalid_options", "key", "must be a non-empty string");
}
