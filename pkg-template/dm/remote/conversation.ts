// One remote conversation: its link, replica, outbox and view, and the methods that an app calls. `connect` or an inbox
// polls for it.

import { newId } from "../../core/data.js";
import { type Act, createCallLine, messageActions, userActions, written } from "../actions.js";
import type { ConversationEvent, MessageToSend } from "../api.js";
import { compact } from "../message.js";
import { initialState } from "../pure.js";
import type { State } from "../types.js";
import type { RemoteConversation, RemoteResult, RemoteView } from "./api.js";
import { type Entry, isMessage } from "./entry.js";
import type { ClientSettings } from "./http.js";
import { Link } from "./link.js";
import type { Command } from "./protocol.js";
import { type ReplicaListener, Replicator } from "./replica.js";
import { Sender } from "./sender.js";
import { Signals } from "./signals.js";
import { after, createShown, createViewer } from "./view.js";

/** What polls for a conversation. */
interface Follower extends Partial<ReplicaListener> {
  /** Polls anew. `isRevived` says that the conversation had been refused. */
  onReconnect(isRevived: boolean): void;
  /** The link whose polls bring the news, if that is not the conversation's own. */
  carrier?: Link;
}

type RemoteAct = (commandFor: (view: RemoteView) => Command) => Promise<RemoteResult>;

/** The server puts the authenticated agent's id in its place. */
const agentId = "self";

function agentActions(act: RemoteAct) {
  const asAgent = (type: Command["type"], fields?: object) =>
    act(({ epoch }) => ({ ...fields, type, agentId, epoch }) as Command);
  const write = (type: Command["type"]) => (message: string | MessageToSend) =>
    act(({ epoch }) => ({ ...written(message), type, agentId, epoch }) as Command);
  return {
    claim: () => asAgent("HUMAN_CLAIMED"),
    takeOver: () => asAgent("HUMAN_CLAIMED", { takeover: true }),
    reply: write("HUMAN_MESSAGE"),
    note: write("NOTE_ADDED"),
    transfer: (transfer) => asAgent("HUMAN_TRANSFERRED", transfer),
    requeue: (to) => asAgent("HUMAN_REQUEUED", to),
    release: () => asAgent("HUMAN_RELEASED"),
  } satisfies Partial<RemoteConversation>;
}

export class Remote {
  readonly link: Link;
  readonly replicator: Replicator;
  readonly sender: Sender;
  readonly conversation: RemoteConversation;
  private readonly signals: Signals;
  private readonly initial: State;
  private readonly viewer: ReturnType<typeof createViewer>;
  private readonly shown: ReturnType<typeof createShown<RemoteView>>;
  private wasLive = false;

  constructor(
    settings: ClientSettings,
    conversationId: string,
    private readonly follower: Follower,
  ) {
    const onChange = () => this.advance();
    this.initial = initialState(conversationId);
    this.viewer = createViewer(this.initial, settings.statusTexts);
    this.link = new Link(settings, onChange, follower.carrier);
    this.replicator = new Replicator(settings, conversationId, this.link, { onChange, onState: follower.onState });
    this.sender = new Sender(settings, conversationId, this.link, this.replicator, {
      check: (command) => after(this.initial, command),
      onChange,
      onOtherSignIn: () => this.reconnect(),
    });
    this.signals = new Signals(settings.clock, this.link, this.replicator, onChange);
    this.shown = createShown(this.view());
    this.conversation = this.methods();
  }

  /** Starts the next action, and shows every change. */
  advance(): void {
    const { link, sender } = this;
    if (link.isClosed) return;
    // Another tab may have been closed during the outage, with something still to send.
    if (link.isLive && !this.wasLive) sender.outbox.reread();
    this.wasLive = link.isLive;
    sender.advance();
    this.shown.show(this.view());
    this.follower.onChange?.();
  }

  /** Makes every request anew. Says whether the conversation had been refused. */
  restart(): boolean {
    if (this.link.ending) this.replicator.outdate();
    return this.link.restart();
  }

  close(): void {
    if (this.link.isClosed) return;
    this.link.close();
    this.shown.close();
    this.sender.close(this.link.ending);
    for (const { command } of this.sender.entries()) this.endCallIfAsked(command);
  }

  /** A page closes its call and its client together, in either order. The call's last report must still leave. */
  private endCallIfAsked(command: Command): void {
    if (command.type === "CALL_ENDED") this.replicator.sendLast({ requestId: newId(), event: command });
  }

  private reconnect(): void {
    this.link.signIn.doubt();
    this.follower.onReconnect(this.restart());
  }

  private view(): RemoteView {
    const { replica, self } = this.replicator;
    return compact({ ...this.viewer(replica, this.sender.entries(), self, this.link.isLive), ...this.link.standing });
  }

  private methods(): RemoteConversation {
    const act: RemoteAct = (commandFor) => this.act(commandFor);
    const call = createCallLine(act, (report) => this.signals.report(report));
    const onMessages = messageActions(act);
    return {
      ...userActions(call.act),
      ...agentActions(act),
      ...onMessages,
      line: call.line,
      erase: (messageId) => {
        const wasOnlyHere = this.discard(messageId) && !this.replicator.replica.get(messageId);
        return wasOnlyHere ? Promise.resolve({}) : onMessages.erase(messageId);
      },
      translate: (messageId, language) => act(() => ({ type: "TRANSLATE", messageId, language })),
      subscribe: this.shown.subscribe,
      getView: this.shown.getView,
      loadOlder: () => this.replicator.loadOlder(),
      retry: (messageId) => this.retry(messageId, call.act),
      discard: (messageId) => void this.discard(messageId),
      reconnect: () => this.reconnect(),
      close: () => this.close(),
    };
  }

  private act(commandFor: (view: RemoteView) => Command): Promise<RemoteResult> {
    try {
      const command = commandFor(this.shown.getView());
      if (command.type === "TYPING") return this.signals.typing(command);
      after(this.initial, command);
      if (command.type === "MARK_READ") return this.signals.markRead(command, this.shown.getView().ownReadUpTo);
      if (this.link.isClosed) {
        this.endCallIfAsked(command);
        throw this.link.ending;
      }
      // The copy keeps what the caller changes afterwards out of a repeated request.
      return this.submit(JSON.parse(JSON.stringify(command)));
    } catch (error) {
      return Promise.reject(error);
    }
  }

  private submit(command: Command): Promise<RemoteResult> {
    const result = this.sender.submit(command, isMessage(command) ? this.unsent(command.messageId) : undefined);
    if (isMessage(command)) this.signals.noteMessage();
    if (command.type === "CALL_STARTED" || command.type === "CALL_ENDED") {
      this.link.isInCall = command.type === "CALL_STARTED";
    }
    this.advance();
    return result;
  }

  /**
   * Writes an unsent message anew. It keeps its id, so that it cannot be stored twice. Words that were spoken go as
   * typed, because their turn is over, and under a new id if the turn's first words were stored.
   */
  private retry(unsentId: string, act: Act<Promise<RemoteResult>>): Promise<RemoteResult> {
    const entry = this.unsent(unsentId);
    if (!entry) return Promise.resolve({});
    const isRevision = this.replicator.replica.get(unsentId) !== undefined;
    const typed = {
      ...entry.command,
      messageId: isRevision ? newId() : unsentId,
      revision: undefined,
      report: undefined,
    };
    const result = act(() => typed as ConversationEvent);
    if (isRevision) this.discard(unsentId);
    return result;
  }

  /** Says whether there was such an unsent message. */
  private discard(messageId: string): boolean {
    const entry = this.unsent(messageId);
    if (entry) this.sender.outbox.remove(entry.id);
    this.advance();
    return entry !== undefined;
  }

  private unsent(messageId: string): Entry | undefined {
    if (this.link.isClosed) return undefined;
    return this.sender
      .entries()
      .find(({ command, cause }) => cause && isMessage(command) && command.messageId === messageId);
  }
}
