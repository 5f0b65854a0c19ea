// A client's connection: requests that are repeated until the server answers, and how the client stands with it.
import { share } from "../../core/data.js";
import { FloorkeeperError } from "../../core/error.js";
import { backOffMs, sleep, within } from "../../core/wait.js";
import { compact } from "../message.js";
import type { ConnectionView, FailureCause } from "./api.js";
import { type ClientSettings, credentialsOf, Outage, type RouteCall, request } from "./http.js";
import { LONGEST_POLL_MS, Refusal, type Self } from "./protocol.js";
import { pollInterval, takeSlot } from "./tabs.js";

const LONGEST_PAUSE_MS = 5000;
/**
 * A request that fails this often in a row, while the server answers the polls, has a trouble of its own and is given
 * up. The attempts take over a minute, which is longer than a poll needs to notice that the server has gone.
 */
const MOST_ATTEMPTS_WHILE_LIVE = 24;
/** Where `fetch` shows no progress, a slow download looks like silence. So later attempts wait up to this much longer. */
const MOST_PATIENCE = 4;

/** Requests that are not repeated come about once a second. On a stalled link they must not use up the connections. */
const SINGLE_ATTEMPT_MS = 5000;

export type Standing = Omit<ConnectionView, "self">;

/** A poll waits for news. An action changes something, and so is not broken off by a refusal that it may have caused. */
export type RequestKind = "poll" | "read" | "action";

/** An agent's id, or `""` for the user. */
export const nameOf = (self: Self): string => (self.role === "agent" ? self.agentId : "");

export function causeOf({ message, status, retryAfterMs }: FailureCause): FailureCause {
  return compact({ message, status, retryAfterMs });
}

/** Whose credentials the client's requests carry. Only the server can say, so it is unknown until an answer comes. */
class SignIn {
  /** As `nameOf` gives it, from the latest answer. */
  name: string | undefined;
  /** `awaited` after the start or a `reconnect`, and `delayed` once a request has failed since then. */
  private check: "awaited" | "delayed" | "done" = "awaited";
  private confirmed: { credentials: string; wasDelayed: boolean } | undefined;

  get isConfirmed(): boolean {
    return this.check === "done";
  }

  doubt(): void {
    if (this.check === "done") this.check = "awaited";
  }

  noteFailure(): void {
    if (this.check === "awaited") this.check = "delayed";
  }

  confirm(self: Self, credentials: string): void {
    this.name = nameOf(self);
    if (this.check !== "done") this.confirmed = { credentials, wasDelayed: this.check === "delayed" };
    this.check = "done";
  }

  /**
   * Call it when something is written before the sign-in is confirmed. Once it is, the function that this gives says
   * whether the writer is the one whom the server named. During an outage, another person may have signed in.
   */
  witness(settings: ClientSettings): () => boolean {
    let atWriting: string | undefined;
    credentialsOf(settings).then(
      (credentials) => {
        atWriting = credentials;
      },
      () => {},
    );
    return () => !this.confirmed?.wasDelayed || this.confirmed.credentials === atWriting;
  }
}

export class Link {
  readonly signIn: SignIn;
  /** What every request throws, while the link is refused or once it is closed. */
  ending: Error | undefined;
  isClosed = false;
  /** During a call the news cannot wait for the next interval, so the poll is held with or without a slot. */
  isInCall = false;
  private own: Standing = { connection: "connecting" };
  private follows = 0;
  private reads = new AbortController();
  private actions = new AbortController();

  /** `carrier` is the link whose polls bring this one's news, as an inbox's do for its chats. */
  constructor(
    private readonly settings: ClientSettings,
    private readonly onChange: () => void,
    readonly carrier?: Link,
  ) {
    this.signIn = carrier?.signIn ?? new SignIn();
  }

  get standing(): Standing {
    return this.own.connection === "live" && this.carrier ? this.carrier.standing : this.own;
  }

  get isLive(): boolean {
    return this.standing.connection === "live";
  }

  /** Waits, unless `reconnect`, a refusal or `close` comes first. */
  pause(ms: number): Promise<void> {
    return sleep(this.settings.clock, ms, this.reads.signal);
  }

  /** Makes attempts until one succeeds, is refused, or throws something other than an `Outage`. */
  async persist<Result>(
    kind: RequestKind,
    attempt: (signal: AbortSignal, failures: number) => Promise<Result>,
  ): Promise<Result> {
    let [failures, failuresWhileLive] = [0, 0];
    let lastStatus: number | undefined;
    for (;;) {
      // Clients that lost one server should not all come back at one instant.
      await this.pause(Math.min(backOffMs(failures + 1), LONGEST_PAUSE_MS) * (0.5 + Math.random() / 2));
      if (this.ending) throw this.ending;
      const { signal } = kind === "action" ? this.actions : this.reads;
      try {
        const result = await attempt(signal, failures);
        if (!signal.aborted) return result;
      } catch (error) {
        if (!mayPass(error, kind, lastStatus)) throw error;
        this.signIn.noteFailure();
        lastStatus = error.status;
        if (!signal.aborted && kind !== "action") this.noteOutage(error, kind);
        failuresWhileLive = this.isLive && !signal.aborted ? failuresWhileLive + 1 : 0;
        if (failuresWhileLive === MOST_ATTEMPTS_WHILE_LIVE) throw error;
      }
      failures = signal.aborted ? 0 : failures + 1;
    }
  }

  /** Asks until the server answers. `prepare` makes each attempt's call. */
  ask<Answer extends { self: Self }>(
    kind: RequestKind,
    prepare: () => RouteCall | Promise<RouteCall>,
  ): Promise<Answer> {
    return this.persist(kind, async (signal, failures) => {
      const wantsHold = kind === "poll" && this.isLive && this.signIn.isConfirmed;
      const needsSlot = wantsHold && !this.isInCall;
      const release = needsSlot ? await takeSlot(this.settings.url) : undefined;
      const lacksSlot = needsSlot && !release;
      if (lacksSlot) await sleep(this.settings.clock, pollInterval(), signal);
      try {
        const call = await prepare();
        // With any `waitMs`, however short, the server can answer from its memory and spare the database.
        const query = { ...call.query, waitMs: wantsHold ? (lacksSlot ? 1 : LONGEST_POLL_MS) : undefined };
        return await this.attempt<Answer>({ ...call, query }, signal, Math.min(failures + 1, MOST_PATIENCE));
      } finally {
        await release?.();
      }
    });
  }

  /** Makes one short attempt. If that is answered during an outage, the requests that pause are made at once. */
  async askOnce<Answer extends { self: Self }>(call: RouteCall): Promise<Answer> {
    if (this.ending) throw this.ending;
    const attempt = (signal: AbortSignal) => this.attempt<Answer>(call, signal);
    const answer = await within(this.settings.clock, SINGLE_ATTEMPT_MS, this.actions.signal, attempt);
    if (this.own.connection === "reconnecting") this.breakOff();
    return answer;
  }

  private async attempt<Answer extends { self: Self }>(
    call: RouteCall,
    signal: AbortSignal,
    patience = 1,
  ): Promise<Answer> {
    let credentials = "";
    const onCredentials = (carried: string) => {
      credentials = carried;
    };
    const answer = await request<Answer>(this.settings, call, { signal, patience, onCredentials });
    if (!signal.aborted) this.signIn.confirm(answer.self, credentials);
    return answer;
  }

  /** Calls `poll` again and again, until it is refused or `follow` is called anew. */
  async follow(poll: () => Promise<void>, onRefused: (error: Error) => void): Promise<void> {
    const own = ++this.follows;
    while (own === this.follows) {
      try {
        await poll();
      } catch (error) {
        if (own === this.follows && !(error instanceof Outage)) return onRefused(error as Error);
      }
    }
  }

  markLive(): void {
    if (!this.ending) this.become({ connection: "live" });
  }

  refuse(error: Error): void {
    if (this.ending) return;
    this.ending = error;
    this.reads.abort();
    this.become({ connection: "refused", refusal: causeOf(error) });
  }

  /** Makes every request anew, at once. Says whether that revived a refused link, whose owner must then poll again. */
  restart(): boolean {
    this.breakOff();
    if (this.isClosed || !this.ending) return false;
    this.ending = undefined;
    this.become({ connection: "connecting" });
    return true;
  }

  close(): void {
    this.isClosed = true;
    this.ending = new FloorkeeperError("invalid_state", "the connection", "is closed");
    this.breakOff();
  }

  private breakOff(): void {
    const broken = [this.reads, this.actions];
    [this.reads, this.actions] = [new AbortController(), new AbortController()];
    for (const controller of broken) controller.abort();
  }

  /** Only the poll says whether a live connection still is. */
  private noteOutage(error: Error, kind: RequestKind): void {
    const { connection } = this.own;
    if (connection === "live" && kind !== "poll") return;
    this.become({ connection: connection === "live" ? "reconnecting" : connection, outage: causeOf(error) });
  }

  private become(next: Standing): void {
    const previous = this.own;
    this.own = share(previous, next);
    if (this.own !== previous) this.onChange();
  }
}

/** Whether another attempt may fare better. */
function mayPass(error: unknown, kind: RequestKind, lastStatus: number | undefined): error is Outage | Refusal {
  if (!(error instanceof Refusal)) return error instanceof Outage;
  // After a 401 the next attempt asks `headers` again, which may renew a token.
  return error.status === 401 ? lastStatus !== 401 : error.status === 429 && kind !== "action";
}
