// A client's copy of what the server has stored of a conversation, and the requests that keep it up to date.
import { share } from "../../core/data.js";
import type { StatusTexts } from "../../core/status.js";
import type { StatusCode, View } from "../../generated/dm.js";
import type { Message, StoredMessage } from "../message.js";
import { createTranscript, type Transcript } from "../transcript.js";
import type { State } from "../types.js";
import { type ClientSettings, Outage, type RouteCall, request } from "./http.js";
import { type Link, nameOf, type RequestKind } from "./link.js";
import type { Answer, Cursor, EventRequest, Page, Refusal, Self, Update } from "./protocol.js";

/** A replica only moves forward. When the server says to start afresh, a new one takes its place. */
export class Replica {
  cursor: Cursor = {};
  /** The server's last word. Absent until it has answered. */
  state: State | undefined;
  olderBefore: number | undefined;
  /** Newest first. Each loaded page is a transcript of its own, so adding one leaves the others as they are. */
  private readonly pages: { from: number; transcript: Transcript }[] = [];
  /** Changes to messages that are not loaded yet. A page that was read before them may still be on its way. */
  private readonly early = new Map<number, StoredMessage>();

  constructor(
    private readonly texts?: StatusTexts<StatusCode>,
    olderBefore?: number,
  ) {
    this.addOlder({ messages: [], olderBefore });
  }

  /** Takes an update, unless a newer one came first. */
  merge({ version, instance, stamp, queuePosition, messages, pieces = [], state }: Update): void {
    if (version < (this.cursor.since ?? 0)) return;
    this.cursor = { since: version, instance, stamp, queuePosition };
    this.place(messages);
    for (const piece of pieces) this.holderOf(piece.messageId)?.append(piece);
    this.state = state;
  }

  addOlder({ messages, olderBefore }: Page): void {
    this.olderBefore = olderBefore;
    this.pages.push({ from: olderBefore ?? 0, transcript: createTranscript(this.texts) });
    this.place(messages.map(({ position, message }) => ({ position, message: this.early.get(position) ?? message })));
  }

  get(messageId: string): StoredMessage | undefined {
    return this.holderOf(messageId)?.get(messageId);
  }

  /** For two different messages, it is false unless both are loaded. */
  isAtOrBefore(messageId: string, otherId: string): boolean {
    return messageId === otherId || this.placeOf(messageId) < this.placeOf(otherId);
  }

  messages(view: View): Message[] {
    return ([] as Message[]).concat(...this.pages.map(({ transcript }) => transcript.labelled(view)).reverse());
  }

  private holderOf(messageId: string): Transcript | undefined {
    return this.pages.find(({ transcript }) => transcript.get(messageId))?.transcript;
  }

  /** It orders messages, but is not their position on the server, where a user's transcript has gaps for the notes. */
  private placeOf(messageId: string): number {
    const page = this.pages.find(({ transcript }) => transcript.get(messageId));
    return page ? page.from + (page.transcript.find(messageId)?.position ?? 0) : Number.NaN;
  }

  private place(messages: Page["messages"]): void {
    for (const { position, message } of messages.sort((a, b) => a.position - b.position)) {
      const page = this.pages.find(({ from }) => from <= position);
      if (page) page.transcript.put(message);
      else this.early.set(position, message);
    }
  }
}

export interface ReplicaListener {
  onChange(): void;
  /** Follows each answer that brought the state. */
  onState?(state: State, answer: Answer): void;
}

export class Replicator {
  replica: Replica;
  self: Self | undefined;
  /** False until the server has answered, and again while nobody polls for this conversation. */
  isCurrent = false;
  private loadingOlder: Promise<void> | undefined;

  constructor(
    private readonly settings: ClientSettings,
    private readonly conversationId: string,
    private readonly link: Link,
    private readonly listener: ReplicaListener,
  ) {
    this.replica = new Replica(settings.statusTexts);
  }

  /** Makes a request, and then as many more as it takes to be up to date. Gives the first answer. */
  async exchange(kind: RequestKind, prepare?: () => Promise<EventRequest>, instance?: string): Promise<Answer> {
    let asked = this.replica;
    const answer = await this.link.ask<Answer>(kind, async () => {
      const body = await prepare?.();
      asked = this.replica;
      return this.callOf(body, instance);
    });
    if (!this.take(asked, answer)) await this.exchange("read").catch(this.fail);
    else if (answer.afresh && kind !== "poll") this.settle().catch(this.fail);
    return answer;
  }

  /** Makes one attempt at an event that is worth nothing later. */
  async signal(body: EventRequest): Promise<Answer> {
    const asked = this.replica;
    const answer = await this.link.askOnce<Answer>(this.callOf(body));
    if (this.take(asked, answer)) this.settle().catch(this.fail);
    return answer;
  }

  /** Makes one attempt at an event after the link has closed. Nobody is left to hear of its outcome. */
  async sendLast(body: EventRequest): Promise<void> {
    await request(this.settings, this.callOf(body), { signal: new AbortController().signal }).catch(() => {});
  }

  /** Takes the answer to a request that was made with the cursor of `asked`. Says whether that brought us up to date. */
  take(asked: Replica, answer: Answer): boolean {
    // Other credentials may see other messages.
    if (this.self && nameOf(this.self) !== nameOf(answer.self)) this.forget();
    this.self = share(this.self, answer.self);
    if (asked !== this.replica || !answer.state) return false;
    if (answer.afresh) this.replica = new Replica(this.settings.statusTexts, answer.olderBefore);
    this.replica.merge(answer);
    this.isCurrent = true;
    this.listener.onState?.(this.replica.state as State, answer);
    return true;
  }

  /** Shows the news, and turns live once the transcript is whole. */
  async settle(): Promise<void> {
    while (this.settings.olderMessages !== "on_request" && this.replica.olderBefore !== undefined) {
      this.listener.onChange();
      await this.loadOlder();
    }
    this.link.markLive();
    this.listener.onChange();
  }

  async loadOlder(): Promise<void> {
    if (this.replica.olderBefore === undefined) return;
    this.loadingOlder ??= this.loadPage().finally(() => {
      this.loadingOlder = undefined;
    });
    return this.loadingOlder;
  }

  /** Ends the connection, unless the error is an outage, which the next poll makes up for. */
  readonly fail = (error: Error): void => {
    if (error instanceof Outage) return;
    // What the server has erased does not stay on the screen.
    if ((error as Refusal).status === 410) this.forget();
    this.link.refuse(error);
  };

  /** The replica stays in view, and the next poll is answered at once with the newest messages. */
  outdate(): void {
    this.isCurrent = false;
    this.replica.cursor = { instance: this.replica.cursor.instance };
  }

  forget(): void {
    this.isCurrent = false;
    this.replica = new Replica(this.settings.statusTexts);
  }

  /** An event of another `instance` goes with that one, because only the server knows which of the two is the dead one. */
  private callOf(body?: EventRequest, instance?: string): RouteCall {
    const { cursor } = this.replica;
    const seen = instance === undefined || instance === cursor.instance ? cursor : { instance };
    return { route: body ? "events" : "updates", query: { conversationId: this.conversationId, ...seen }, body };
  }

  private async loadPage(): Promise<void> {
    const asked = this.replica;
    const query = { conversationId: this.conversationId, instance: asked.cursor.instance, before: asked.olderBefore };
    asked.addOlder(await this.link.ask<Page & { self: Self }>("read", () => ({ route: "messages", query })));
    this.listener.onChange();
  }
}
