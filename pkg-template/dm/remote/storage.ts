// The app's storage, as outboxes use it. Each entry has a key of its own, so two tabs never overwrite each other's.
//
//   floorkeeper-outbox:["URL","CONVERSATION_ID","ENTRY_ID"]   an entry, as JSON
//   floorkeeper-outbox:["URL","CONVERSATION_ID"]              a mark, which each writer replaces after a change
//   floorkeeper-outbox                                        the keys above, if the storage cannot list its own
//   floorkeeper:URL:CONVERSATION_ID                           format 1: an array of entries, which is moved when read
import { logError } from "../../core/report.js";
import { parseJson } from "../../core/shape.js";
import { within } from "../../core/wait.js";
import type { OutboxStorage } from "./api.js";
import type { ClientSettings } from "./http.js";

const INDEX_KEY = "floorkeeper-outbox";
const PREFIX = `${INDEX_KEY}:`;

/** A storage that does not answer holds up sending for no longer than this. */
const CALL_LIMIT_MS = 5000;

export const keyOf = (...path: string[]) => PREFIX + JSON.stringify(path);
export const format1KeyOf = (url: string, conversationId: string) => `floorkeeper:${url}:${conversationId}`;

/** What every key below this path starts with. */
export const prefixOf = (...path: string[]) => `${keyOf(...path).slice(0, -1)},`;

/** Gives nothing for text that is not a JSON array, and logs that without quoting it. */
export function parseList(text: string, key: string): unknown[] | undefined {
  const list = parseJson(text);
  if (Array.isArray(list) && list.every(Boolean)) return list;
  logError(new Error(`the outbox storage holds something else under ${key}: remove that key`));
  return undefined;
}

/** The parts that `keyOf` joined. */
export const pathOf = (key: string): string[] => parseList(key.slice(PREFIX.length), key)?.map(String) ?? [];

/** The end of the work that is queued on each storage. */
const queues = new WeakMap<OutboxStorage, Promise<unknown>>();

/** A storage whose calls have a time limit, and whose keys can be listed. */
export class Shelf {
  constructor(
    private readonly storage: OutboxStorage,
    private readonly settings: ClientSettings,
  ) {}

  /** All clients of a page take turns, so one that is made anew reads all that the closed one still had to write. */
  inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = (queues.get(this.storage) ?? Promise.resolve()).then(work);
    queues.set(
      this.storage,
      result.catch(() => {}),
    );
    return result;
  }

  async get(key: string): Promise<string | undefined> {
    return (await this.limited(() => this.storage.getItem(key))) ?? undefined;
  }

  async set(key: string, value: string): Promise<void> {
    // The index comes first, so that no text is ever left under a key that nobody knows.
    const wasAdded = await this.index(key, true);
    try {
      await this.limited(() => this.storage.setItem(key, value));
    } catch (error) {
      if (wasAdded) await this.index(key, false);
      throw error;
    }
  }

  async remove(key: string): Promise<void> {
    await this.limited(() => this.storage.removeItem(key));
    await this.index(key, false);
  }

  async keys(prefix: string): Promise<string[]> {
    const { storage } = this;
    let keys: readonly unknown[];
    if (!this.canList()) keys = parseList((await this.get(INDEX_KEY)) ?? "[]", INDEX_KEY) ?? [];
    else if (storage.getAllKeys) keys = await this.limited(() => storage.getAllKeys?.() ?? []);
    else keys = Array.from({ length: storage.length as number }, (_, at) => storage.key?.(at));
    return keys.filter((key): key is string => typeof key === "string" && key.startsWith(prefix));
  }

  private canList(): boolean {
    const { getAllKeys, key, length } = this.storage;
    return Boolean(getAllKeys ?? (key && typeof length === "number"));
  }

  /** Adds a key to the index or takes it out. Says whether that changed the index. */
  private async index(key: string, isPresent: boolean): Promise<boolean> {
    if (this.canList()) return false;
    const keys = await this.keys(PREFIX);
    if (keys.includes(key) === isPresent) return false;
    const next = isPresent ? [...keys, key] : keys.filter((other) => other !== key);
    const { storage } = this;
    await this.limited(() =>
      next.length > 0 ? storage.setItem(INDEX_KEY, JSON.stringify(next)) : storage.removeItem(INDEX_KEY),
    );
    return true;
  }

  private limited<Result>(call: () => Result): Promise<Awaited<Result>> {
    return within(this.settings.clock, CALL_LIMIT_MS, new AbortController().signal, call);
  }
}

/** The conversations of this server for which the storage holds anything. */
export async function storedConversations(settings: ClientSettings): Promise<Set<string>> {
  const { outbox, url } = settings;
  if (!outbox) return new Set();
  const shelf = new Shelf(outbox, settings);
  const [prefix, format1Prefix] = [prefixOf(url), format1KeyOf(url, "")];
  const keys = await shelf.inTurn(() => shelf.keys("floorkeeper"));
  return new Set(
    keys.flatMap((key) => {
      if (key.startsWith(format1Prefix)) return key.slice(format1Prefix.length);
      return key.startsWith(prefix) ? pathOf(key).slice(1, 2) : [];
    }),
  );
}
