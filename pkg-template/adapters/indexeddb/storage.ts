import { requireOption } from "../../core/config.js";
import { newId } from "../../core/data.js";
import type { Header, Turn } from "../../generated/voice.js";
import { assemble } from "../../voice/assemble.js";
import type { StoragePort } from "../../voice/ports.js";
import { connect, erase, type Head, read, write } from "./database.js";

/** One voice session in the browser's IndexedDB. It serves one running session at a time. */
export interface IndexedDbStorage extends StoragePort {
  /** Closes the connection once the saves under way are done. Close the session first. */
  close(): void;
}

/** A transaction on a closed connection gives the first, and one whose storage process has died the second. */
const CONNECTION_LOST = ["InvalidStateError", "UnknownError"];

/** Reads the session stored under `key`, if any, and gives the port that goes on saving it. */
export async function openIndexedDbStorage(key: string): Promise<IndexedDbStorage> {
  checkKey(key);
  let { database } = await connect();
  // An open connection would block a later release's upgrade in another tab.
  database.onversionchange = close;
  /** `withdrawn`: the app closed it, or a page deleted or upgraded the database. It then stays closed. */
  let connection: "open" | "withdrawn" | Promise<void> = "open";
  const stored = await read(database, key);
  const writer = newId();
  const { turns } = stored;
  // Kept current, so that a component that mounts again goes on from the last save, even one still under way.
  let { history } = stored;
  let header = stored.head?.header;
  /** What a failed save left out. The session that would offer it again may have closed. */
  const unwritten = new Set<number>();
  let writtenHistory: typeof history | undefined = history;
  /** The head that the first save must find. Later ones must find our own. */
  let expected: Head | undefined | "ours" = stored.head;

  /** Saving over another tab's work would mix two conversations, or bring back a turn that it forgot. */
  function mayFollow(head?: Head): boolean {
    if (head?.writer === writer) return true;
    return expected !== "ours" && head?.writer === expected?.writer && head?.revision === expected?.revision;
  }

  function close(): void {
    connection = "withdrawn";
    database.close();
  }

  async function writeUnwritten(): Promise<void> {
    const due = {
      header: header as Header,
      history: history === writtenHistory ? undefined : history,
      turns: Array.from(unwritten, (seq) => turns[seq] as Turn),
    };
    await write(database, key, writer, due, mayFollow);
    expected = "ours";
    writtenHistory = due.history ?? writtenHistory;
    for (const turn of due.turns) if (turns[turn.seq] === turn) unwritten.delete(turn.seq);
  }

  async function reopen(): Promise<void> {
    database.close();
    const fresh = await connect().finally(() => {
      if (connection !== "withdrawn") connection = "open";
    });
    database = fresh.database;
    database.onversionchange = close;
    if (connection === "withdrawn") close();
    if (!fresh.isNew) return;
    // The browser dropped the site's data, so the session is stored again from its start.
    expected = writtenHistory = undefined;
    for (const seq of turns.keys()) unwritten.add(seq);
  }

  return {
    load: () => header && assemble(header, history, turns),
    async save(change) {
      header = change.header;
      history = change.history ?? history;
      for (const turn of change.turns) {
        turns[turn.seq] = turn;
        unwritten.add(turn.seq);
      }
      try {
        await writeUnwritten();
      } catch (error) {
        if (connection === "withdrawn" || !CONNECTION_LOST.includes(Object(error).name)) throw error;
        if (connection === "open") connection = reopen();
        await connection;
        await writeUnwritten();
      }
    },
    close,
  };
}

/** Erases the session stored under `key`. A session that still runs on it can no longer save. */
export async function deleteIndexedDbSession(key: string): Promise<void> {
  checkKey(key);
  const { database } = await connect();
  try {
    await erase(database, key);
  } finally {
    database.close();
  }
}

function checkKey(key: string): void {
  requireOption(typeof key === "string" && key, "key", "must be a non-empty string");
}
