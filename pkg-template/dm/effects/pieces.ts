// Passes a model's text to the reducer as it comes, in few enough commits for a database.
import { sleep } from "../../core/wait.js";
import { isBlank, wellFormed } from "../content.js";
import type { Event } from "../types.js";
import { call } from "../wasm.js";
import type { JobOf } from "./job.js";
import { answer, type Run } from "./run.js";

/** The pause after a piece. With moderation it is doubled, because each piece may cost an approval's commit too. */
const PIECE_MS = 100;
/** How often a model with no text yet may renew its deadline, and for how long. */
const ACTIVITY_MS = 1000;
const MAX_RENEWALS = 300;
/** The splitter has cut by this length, unless the text has no words. */
const FIRST_SENTENCE_WITHIN = 1000;

export class Pieces {
  /** The length of what the reducer has been given. */
  offset = 0;
  /** The reducer has turned a piece down, or the host has failed. */
  isRefused = false;
  private held = "";
  /** All the text so far, until it holds a sentence. */
  private opening: string | undefined = "";
  private pump: Promise<void> | undefined;
  private pause = new AbortController();
  private isFinished = false;
  private renewals = 0;
  private renewedAt: number;
  readonly unmoderated: boolean;

  constructor(
    private readonly job: JobOf<"GENERATE">,
    private readonly run: Run,
    readonly isStreamed: boolean,
  ) {
    this.unmoderated = run.settings.moderation === "none";
    this.renewedAt = run.settings.clock.now();
  }

  /** Nothing waits for more of the reply. */
  get isUnwanted(): boolean {
    return this.isRefused || this.run.signal.aborted;
  }

  add(text: string): void {
    this.held += text;
    if (this.isStreamed && text !== "" && (this.offset > 0 || !isBlank(text))) {
      if (this.completesFirstSentence(text)) this.pause.abort();
      this.start(() => this.sendUntilQuiet());
    } else if (this.run.settings.clock.now() - this.renewedAt >= ACTIVITY_MS && this.renewals < MAX_RENEWALS) {
      this.start(() => this.renew());
    }
  }

  /** Waits for the commit in flight, and gives the text that is left. It throws if the host did. */
  async finish(): Promise<string> {
    this.isFinished = true;
    this.pause.abort();
    await this.pump;
    return wellFormed(this.held);
  }

  /** As `finish`, but a streamed reply gets the text that is left, for an ending that carries none. */
  async flush(): Promise<void> {
    const rest = await this.finish();
    if (this.offset > 0 && rest !== "" && !this.isUnwanted) await this.send(rest);
  }

  /** The user waits for the first sentence, so it does not wait for the pause. */
  private completesFirstSentence(text: string): boolean {
    if (this.opening === undefined || !this.waitsForSentences) return false;
    const opening = this.opening + text;
    const isDone =
      opening.length > FIRST_SENTENCE_WITHIN || call((wasm) => wasm.holdsSentence(opening, this.unmoderated));
    this.opening = isDone ? undefined : opening;
    return isDone;
  }

  private get waitsForSentences(): boolean {
    return !this.unmoderated || this.job.spoken === true;
  }

  private start(work: () => Promise<void>): void {
    if (this.pump) return;
    this.pump = work().then(() => {
      this.pump = undefined;
      if (this.hasNews()) this.start(() => this.sendUntilQuiet());
    });
    this.pump.catch(() => (this.isRefused = true));
  }

  /** Half a surrogate pair waits for its other half. */
  private get whole(): string {
    return this.held.replace(/[\ud800-\udbff]$/, "");
  }

  private hasNews(): boolean {
    const isOver = this.isFinished || this.isUnwanted;
    return this.isStreamed && !isOver && (this.offset > 0 ? this.whole !== "" : !isBlank(this.whole));
  }

  private async sendUntilQuiet(): Promise<void> {
    while (this.hasNews()) {
      const text = this.whole;
      this.held = this.held.slice(text.length);
      this.pause = new AbortController();
      const paused = sleep(this.run.settings.clock, this.unmoderated ? PIECE_MS : 2 * PIECE_MS, this.pause.signal);
      await this.send(wellFormed(text));
      await paused;
    }
    // The model has paused, so a sentence that looks finished need not wait for the next one.
    const isAtWork = !this.isFinished && !this.isUnwanted;
    if (this.waitsForSentences && this.offset > 0 && isAtWork) await this.send("");
  }

  private async send(text: string): Promise<void> {
    const { epoch, turnId } = this.job;
    const { offset, unmoderated } = this;
    this.offset += text.length;
    await this.submit({ type: "AI_DELTA", epoch, turnId, offset, text, unmoderated });
  }

  private async renew(): Promise<void> {
    this.renewals++;
    this.renewedAt = this.run.settings.clock.now();
    await this.submit({ type: "AI_ACTIVE", epoch: this.job.epoch, turnId: this.job.turnId });
  }

  private async submit(event: Event): Promise<void> {
    if ((await this.run.host.submit(answer(event))).rejected) this.isRefused = true;
  }
}
