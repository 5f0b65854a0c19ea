// What was done in one conversation and the server has not taken: the actions that are to leave, and the messages that
// it turned down. The outbox keeps them in order, and in step with a storage that other tabs and people share.

import { newId } from "../../core/data.js";
import { logError } from "../../core/report.js";
import { adopted, type Entry, isOptOut, isWorthStoring } from "./entry.js";
import type { ClientSettings } from "./http.js";
import type { Command } from "./protocol.js";
import { format1KeyOf, keyOf, parseList, pathOf, prefixOf, Shelf } from "./storage.js";

interface OutboxOwner {
  /** Throws for a command that this release cannot use. */
  check(command: Command): void;
  /** Whether somebody here waits for the entry's outcome. What another tab does to such an entry is ignored. */
  isAwaited(id: string): boolean;
  /** Storage has been read for the first time, or has brought a change. */
  onChange(): void;
}

export class Outbox {
  /** By id, oldest first. */
  entries = new Map<string, Entry>();
  isRestored: boolean;
  private readonly shelf: Shelf | undefined;
  /** Each entry's place. It is one above all that storage held when the entry was made, so no clock has a say. */
  private readonly orders = new Map<string, number>();
  private highestOrder = 0;
  /** What storage held under each id when it was last read or written. */
  private stored = new Map<string, string>();
  /** The ids whose change storage has not seen. */
  private readonly changed = new Set<string>();
  /** The text of each changed entry, until storage has taken it. */
  private readonly unsaved = new Map<string, string>();
  /** While storage holds this mark, nobody else has written to it. */
  private mark: string | undefined;
  private queued: Promise<void> | undefined;
  private failure: "read" | "write" | undefined;

  constructor(
    private readonly settings: ClientSettings,
    private readonly conversationId: string,
    private readonly owner: OutboxOwner,
  ) {
    this.shelf = settings.outbox && new Shelf(settings.outbox, settings);
    this.isRestored = !this.shelf;
    this.sync();
  }

  /** Makes it the newest, also if an entry has its id. */
  add(entry: Entry): void {
    this.entries.delete(entry.id);
    this.orders.delete(entry.id);
    this.replace(entry);
  }

  replace(entry: Entry): void {
    this.entries.set(entry.id, entry);
    this.save(entry.id);
  }

  remove(id: string): void {
    this.entries.delete(id);
    this.orders.delete(id);
    this.save(id);
  }

  /** Takes in what other tabs have stored, and stores what has changed here. It never rejects. */
  async sync(): Promise<void> {
    const { shelf } = this;
    this.queued ??= shelf?.inTurn(() => {
      this.queued = undefined;
      return this.exchange(shelf);
    });
    // A storage that cannot be read would delay every message by its time limit.
    if (this.failure !== "read") await this.queued;
  }

  /** As `sync`, but it trusts no mark. Two tabs that wrote at one moment may each have replaced the other's. */
  reread(): void {
    this.mark = undefined;
    this.sync();
  }

  private save(id: string): void {
    if (!this.shelf) return;
    this.changed.add(id);
    this.sync();
  }

  private keyOf(...id: string[]): string {
    return keyOf(this.settings.url, this.conversationId, ...id);
  }

  private async exchange(shelf: Shelf): Promise<void> {
    let step: typeof this.failure = "read";
    let hasNews = !this.isRestored;
    try {
      const mark = await shelf.get(this.keyOf());
      if (mark === undefined || mark !== this.mark) hasNews = (await this.read(shelf)) || hasNews;
      this.mark = mark;
      if (!this.isRestored) await this.moveFormat1(shelf);
      step = "write";
      await this.write(shelf);
      this.failure = undefined;
    } catch (error) {
      if (this.failure !== step) logError(error);
      this.failure = step;
    }
    this.isRestored = true;
    if (hasNews) this.owner.onChange();
  }

  /** Says whether an entry came, changed or went. */
  private async read(shelf: Shelf): Promise<boolean> {
    const found = new Map<string, string>();
    for (const key of await shelf.keys(prefixOf(this.settings.url, this.conversationId))) {
      const [text, id] = [await shelf.get(key), pathOf(key)[2]];
      if (text !== undefined && id !== undefined) found.set(id, text);
    }
    const ids = new Set([...this.stored.keys(), ...found.keys()]);
    const news = [...ids].filter((id) => this.stored.get(id) !== found.get(id));
    this.stored = found;
    for (const id of news) {
      if (!this.changed.has(id) && !this.unsaved.has(id) && !this.owner.isAwaited(id)) this.adopt(id, found.get(id));
    }
    if (news.length > 0) this.sort();
    return news.length > 0;
  }

  private adopt(id: string, text: string | undefined): void {
    this.entries.delete(id);
    this.orders.delete(id);
    if (text === undefined) return;
    try {
      const { order, ...entry } = JSON.parse(text);
      this.owner.check(entry.command);
      this.entries.set(id, adopted({ ...entry, id }));
      this.orders.set(id, Number(order) || 0);
      this.highestOrder = Math.max(this.highestOrder, Number(order) || 0);
    } catch {
      // A newer release may have written it, so it stays in storage.
    }
  }

  /** What has no order yet stays last, as it was written. Ties fall the same way in every tab. */
  private sort(): void {
    const rank = (id: string) => this.orders.get(id) ?? Number.MAX_VALUE;
    const tie = (a: string, b: string) => (this.orders.has(a) ? Number(a > b) - Number(a < b) : 0);
    this.entries = new Map([...this.entries].sort(([a], [b]) => rank(a) - rank(b) || tie(a, b)));
  }

  /** Gives each entry of format 1 a key of its own, and a place ahead of all others. */
  private async moveFormat1(shelf: Shelf): Promise<void> {
    const key = format1KeyOf(this.settings.url, this.conversationId);
    const text = await shelf.get(key);
    const list = text === undefined ? undefined : (parseList(text, key) as Entry[] | undefined);
    if (!list) return;
    for (const [at, entry] of list.entries()) {
      const moved = JSON.stringify({ order: at - list.length, ...entry });
      this.adopt(entry.requestId, moved);
      this.unsaved.set(entry.requestId, moved);
    }
    this.sort();
    // A full storage takes them in the next write, once the old key has made room.
    await this.write(shelf).catch(() => {});
    await shelf.remove(key);
  }

  private async write(shelf: Shelf): Promise<void> {
    const isChanging = this.changed.size + this.unsaved.size > 0;
    try {
      for (const id of this.changed) await this.prepare(shelf, id);
      // It stops at the first that does not fit. So a huge message keeps no other out, and none is stored without the
      // opt-out that came before it.
      const size = ([id, text]: [string, string]) => (this.isOptOut(id) ? 0 : text.length);
      for (const [id, text] of [...this.unsaved].sort((a, b) => size(a) - size(b))) await this.put(shelf, id, text);
    } finally {
      if (isChanging || this.stored.size === 0) await this.leaveMark(shelf);
    }
  }

  /** Removes a changed entry from storage, or gives it its order and its text. */
  private async prepare(shelf: Shelf, id: string): Promise<void> {
    const entry = this.entries.get(id);
    if (entry && !this.orders.has(id)) this.orders.set(id, ++this.highestOrder);
    this.unsaved.delete(id);
    if (entry && isWorthStoring(entry)) {
      this.unsaved.set(id, JSON.stringify({ order: this.orders.get(id), ...entry, id: undefined }));
    } else if (this.stored.has(id)) {
      await shelf.remove(this.keyOf(id));
      this.stored.delete(id);
    }
    if (this.entries.get(id) === entry) this.changed.delete(id);
  }

  /** For an opt-out it makes room: the longest messages leave storage, and return to it when they fit again. */
  private async put(shelf: Shelf, id: string, text: string): Promise<void> {
    try {
      await shelf.set(this.keyOf(id), text);
    } catch (error) {
      const messages = [...this.stored].filter(([other]) => this.entries.has(other) && !this.isOptOut(other));
      const [longest] = messages.sort(([, a], [, b]) => b.length - a.length);
      if (!longest || !this.isOptOut(id)) throw error;
      await shelf.remove(this.keyOf(longest[0]));
      this.stored.delete(longest[0]);
      if (!this.unsaved.has(longest[0])) this.unsaved.set(...longest);
      return this.put(shelf, id, text);
    }
    this.stored.set(id, text);
    this.unsaved.delete(id);
  }

  private isOptOut(id: string): boolean {
    const entry = this.entries.get(id);
    return entry !== undefined && isOptOut(entry);
  }

  /** With no mark in storage, every tab reads all of it. So one that does not fit is simply left out. */
  private async leaveMark(shelf: Shelf): Promise<void> {
    const [key, hadMark] = [this.keyOf(), this.mark !== undefined];
    this.mark = this.stored.size > 0 ? newId() : undefined;
    if (this.mark) await shelf.set(key, this.mark).catch(() => shelf.remove(key));
    else if (hadMark) await shelf.remove(key);
  }
}
