// Events that bypass the outbox: typing, read marks and a call's reports. They must neither wait behind a message nor
// hold one up, and none of them is stored on the device.
import type { Clock } from "../../core/clock.js";
import type { CallReport } from "../../generated/dm.js";
import { compact } from "../message.js";
import type { RemoteResult } from "./api.js";
import type { Link } from "./link.js";
import type { Answer, Command } from "./protocol.js";
import type { Replicator } from "./replica.js";

/** The reducer shows typing for five seconds, and ignores a renewal within two. */
const TYPING_INTERVAL_MS = 2500;

/** A typing notice or a read mark that the reducer already has is no failure. */
function resultOf({ rejected }: Answer): RemoteResult {
  return compact({ rejected: rejected?.reason === "duplicate" ? undefined : rejected });
}

export class Signals {
  private typedAt = -Infinity;
  /** The newest read mark that was asked for, and its outcome. */
  private mark: { messageId: string; result: Promise<RemoteResult> } | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly link: Link,
    private readonly replicator: Replicator,
    private readonly onChange: () => void,
  ) {}

  /** Makes at most one attempt, and never rejects. */
  async typing(event: Command): Promise<RemoteResult> {
    const now = this.clock.now();
    if (!this.link.isLive || Math.abs(now - this.typedAt) < TYPING_INTERVAL_MS) return {};
    this.typedAt = now;
    return this.replicator.signal({ event, sender: this.link.signIn.name }).then(resultOf, () => ({}));
  }

  /** A message ends its writer's typing, so the next key is told at once. */
  noteMessage(): void {
    this.typedAt = -Infinity;
  }

  /**
   * A page may call this on every render. One mark is under way at a time, and is repeated through an outage. Of those
   * that are asked for meanwhile, only the furthest is sent.
   */
  markRead(event: Extract<Command, { type: "MARK_READ" }>, storedMark = ""): Promise<RemoteResult> {
    const { mark: previous, replicator } = this;
    const { messageId } = event;
    if (replicator.replica.isAtOrBefore(messageId, storedMark)) return Promise.resolve({});
    if (previous && replicator.replica.isAtOrBefore(messageId, previous.messageId)) return previous.result;
    const body = { event, sender: this.link.signIn.name };
    const send = async (): Promise<RemoteResult> => {
      await previous?.result.catch(() => {});
      const next = this.mark;
      if (next && next !== mark && replicator.replica.isAtOrBefore(messageId, next.messageId)) return {};
      const answer = await replicator.exchange("action", async () => body);
      this.onChange();
      return resultOf(answer);
    };
    const mark = { messageId, result: send() };
    const forget = () => {
      if (this.mark === mark) this.mark = undefined;
    };
    this.mark = mark;
    // This also handles a rejection, so that a page need not.
    mark.result.then(forget, forget);
    return mark.result;
  }

  /** Makes one attempt. The view has the answer's news before this resolves. */
  async report(report: CallReport): Promise<{ granted: boolean }> {
    const answer = await this.replicator.signal({ event: { type: "CALL_REPORTED", report } }).catch(() => {});
    return { granted: answer?.granted === true };
  }
}
