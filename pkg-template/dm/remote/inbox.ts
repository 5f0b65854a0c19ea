// An agent's lists, and every conversation that they opened or wrote in, on one held request.
import { requireOption } from "../../core/config.js";
import { share } from "../../core/data.js";
import { logError } from "../../core/report.js";
import type { ClientConfig, Inbox, InboxView, ListedConversation, RemoteConversation, UnsentMessage } from "./api.js";
import { Remote } from "./conversation.js";
import { type ClientSettings, readClientConfig } from "./http.js";
import { Link, nameOf } from "./link.js";
import { type InboxAnswer, type InboxRequest, MOST_OPENED, Refusal } from "./protocol.js";
import type { Replica } from "./replica.js";
import { storedConversations } from "./storage.js";
import { createShown, sameOr } from "./view.js";

interface Chat {
  conversationId: string;
  remote: Remote;
  /** How many calls of `open` are not closed yet. */
  handles: number;
  /** Its `view.unsent` when last seen, and the same as the inbox shows it. */
  unsent: { own: readonly UnsentMessage[]; listed: InboxView["unsent"] };
}

function shareRows(previous: readonly ListedConversation[], next: readonly ListedConversation[] = previous) {
  const rows = new Map(previous.map((row) => [row.conversationId, row]));
  return sameOr(
    previous,
    next.map((row) => share(rows.get(row.conversationId), row)),
  );
}

const wantsNews = ({ remote, handles }: Chat) => !remote.link.ending && (handles > 0 || remote.sender.needsState());

class Desk {
  readonly shown = createShown<InboxView>({ connection: "connecting", waiting: [], mine: [], unsent: [] });
  private readonly link: Link;
  private readonly chats = new Map<string, Chat>();
  private known: Pick<InboxView, "self" | "waiting" | "mine" | "unsent"> = { waiting: [], mine: [], unsent: [] };
  private digest: string | undefined;
  /** The chats in the present request, each with the replica whose cursor it carries. */
  private polled = new Map<Chat, Replica>();

  constructor(private readonly settings: ClientSettings) {
    this.link = new Link(settings, () => this.advance());
    this.follow();
  }

  open(conversationId: string): RemoteConversation {
    const others = [...this.chats.values()].filter(
      (chat) => chat.handles > 0 && chat.conversationId !== conversationId,
    );
    requireOption(others.length < MOST_OPENED, "the inbox", `opens at most ${MOST_OPENED} conversations: close one`);
    const chat = this.chatOf(conversationId);
    const { conversation } = chat.remote;
    chat.handles++;
    if (chat.remote.link.ending) chat.remote.restart();
    if (!this.polled.has(chat) || this.link.ending) this.restart();
    let stops: (() => void)[] | undefined = [];
    return {
      ...conversation,
      subscribe(listener) {
        const stop = stops ? conversation.subscribe(listener) : () => {};
        stops?.push(stop);
        return stop;
      },
      close() {
        if (stops) chat.handles--;
        for (const stop of stops ?? []) stop();
        stops = undefined;
      },
    };
  }

  reconnect(): void {
    this.link.signIn.doubt();
    this.restart();
  }

  close(): void {
    this.link.close();
    this.shown.close();
    for (const { remote } of this.chats.values()) remote.close();
  }

  /** Makes the held request anew, so that it covers every chat that wants news. */
  private restart(): void {
    if (this.link.ending) for (const { remote } of this.chats.values()) remote.restart();
    if (this.link.restart()) this.follow();
  }

  private follow(): void {
    this.link.follow(
      () => this.poll(),
      (error) => {
        this.link.refuse(error);
        // Their actions would otherwise wait for a state that cannot come.
        for (const { remote } of this.chats.values()) if (this.link.ending) remote.replicator.fail(error);
      },
    );
  }

  private chatOf(conversationId: string): Chat {
    const known = this.chats.get(conversationId);
    if (known) return known;
    const follower = { carrier: this.link, onReconnect: () => this.restart(), onChange: () => this.notice(chat) };
    const remote = new Remote(this.settings, conversationId, follower);
    const chat: Chat = { conversationId, remote, handles: 0, unsent: { own: [], listed: [] } };
    this.chats.set(conversationId, chat);
    // React may run a chat's effect again just after it has closed the inbox, so that must not throw.
    if (this.link.isClosed) remote.close();
    return chat;
  }

  /** A chat has changed. */
  private notice(chat: Chat): void {
    const { conversationId, remote } = chat;
    const isLeftOut = !this.polled.has(chat) && this.polled.size < MOST_OPENED && wantsNews(chat);
    if (isLeftOut && this.link.isLive) {
      this.polled.set(chat, remote.replicator.replica);
      this.link.restart();
    }
    const own = remote.conversation.getView().unsent;
    if (sameOr(chat.unsent.own, own) === chat.unsent.own) return;
    chat.unsent = { own, listed: own.map((message) => ({ ...message, conversationId })) };
    this.known.unsent = [...this.chats.values()].flatMap(({ unsent }) => unsent.listed);
    this.show();
  }

  /** Open chats come first. One that nobody has open stays until nothing that was written in it is left. */
  private prepare(): InboxRequest {
    const wanting = [...this.chats.values()].filter(wantsNews).sort((a, b) => b.handles - a.handles);
    this.polled = new Map(wanting.slice(0, MOST_OPENED).map((chat) => [chat, chat.remote.replicator.replica]));
    for (const chat of this.chats.values()) {
      const { sender, replicator } = chat.remote;
      if (this.polled.has(chat)) continue;
      replicator.outdate();
      if (chat.handles > 0 || !sender.outbox.isRestored || sender.outbox.entries.size > 0) continue;
      chat.remote.close();
      this.chats.delete(chat.conversationId);
    }
    const opened = [...this.polled].map(([{ conversationId }, { cursor }]) => ({ conversationId, ...cursor }));
    return { digest: this.digest, opened };
  }

  private async poll(): Promise<void> {
    let asked: [Chat, Replica][] = [];
    const { self, digest, lists, opened } = await this.link.ask<InboxAnswer>("poll", () => {
      const body = this.prepare();
      asked = [...this.polled];
      return { route: "inbox", query: {}, body };
    });
    const { known, link } = this;
    if (known.self && nameOf(known.self) !== nameOf(self)) {
      for (const { remote } of this.chats.values()) remote.replicator.forget();
    }
    this.digest = digest;
    known.self = share(known.self, self);
    known.waiting = shareRows(known.waiting, lists?.waiting);
    known.mine = shareRows(known.mine, lists?.mine);
    asked.forEach(([{ remote }, replica], index) => {
      const [news, { replicator }] = [opened[index], remote];
      if (news && "error" in news) replicator.fail(new Refusal(news.status, news.error));
      else if (news && replicator.take(replica, news)) replicator.settle().catch(replicator.fail);
    });
    if (!link.isLive) this.resume().catch(logError);
    link.markLive();
    this.show();
    // These may have waited only to hear who is signed in.
    for (const { remote } of this.chats.values()) if (remote.sender.outbox.entries.size > 0) remote.advance();
  }

  /** Takes up the chats in which an earlier page, or a tab that was closed during an outage, has left something. */
  private async resume(): Promise<void> {
    for (const conversationId of await storedConversations(this.settings)) this.chatOf(conversationId);
  }

  private advance(): void {
    this.show();
    for (const { remote } of this.chats.values()) remote.advance();
  }

  private show(): void {
    this.shown.show({ ...this.known, ...this.link.standing });
  }
}

/** Follows an agent's waiting list and own conversations, and keeps their leases. Call `close` when they sign off. */
export function connectInbox(config: ClientConfig): Inbox {
  const desk = new Desk(readClientConfig(config));
  return {
    subscribe: desk.shown.subscribe,
    getView: desk.shown.getView,
    open: (conversationId) => desk.open(conversationId),
    reconnect: () => desk.reconnect(),
    close: () => desk.close(),
  };
}
