// Some servers leave a model's reasoning in its text, between tags. It must never be spoken or sent.

const TAG = /<(\/?)(?:think|thinking|thought)>/;
/** The end of a text that could still become a tag. */
const TAG_START = /<\/?(?:t[a-z]{0,7})?$/;

/** Takes the reasoning out of one reply. */
export class ThinkFilter {
  /** Whether the first tag was a closing one. Some chat templates open the tag in the prompt. */
  beganInside = false;
  private place: "unknown" | "opening" | "reasoning" | "reply";
  private hasReplied = false;
  private hasSeenTag = false;
  /** The text before the first tag, while it may still turn out to be reasoning. */
  private undecided = "";
  private tagStart = "";

  /** With `mayBeginInside`, nothing is given out before the first tag or the end. */
  constructor(mayBeginInside: boolean) {
    this.place = mayBeginInside ? "unknown" : "opening";
  }

  /** Takes the next piece of the stream, and gives the part of the reply that is now certain. */
  push(piece: string): string {
    const text = this.tagStart + piece;
    this.tagStart = TAG_START.exec(text)?.[0] ?? "";
    const parts = text.slice(0, text.length - this.tagStart.length).split(TAG);
    // The odd parts are what `TAG` captures: a closing tag's slash, or nothing.
    return parts.map((part, at) => (at % 2 === 0 ? this.pass(part) : this.cross(part === "/"))).join("");
  }

  /** Gives what was held back, or `undefined` if the reply ended inside its reasoning. */
  end(): string | undefined {
    return this.place === "reasoning" ? undefined : this.release() + this.pass(this.tagStart);
  }

  private pass(text: string): string {
    if (this.place === "unknown") this.undecided += text;
    if (this.place === "unknown" || this.place === "reasoning") return "";
    const kept = this.place === "opening" ? text.trimStart() : text;
    if (kept) [this.place, this.hasReplied] = ["reply", true];
    return kept;
  }

  private cross(isClosing: boolean): string {
    if (!this.hasSeenTag) [this.hasSeenTag, this.beganInside] = [true, isClosing];
    const before = isClosing ? "" : this.release();
    this.place = !isClosing ? "reasoning" : this.hasReplied ? "reply" : "opening";
    return before;
  }

  /** The undecided text was part of the reply after all. */
  private release(): string {
    if (this.place !== "unknown") return "";
    this.place = "opening";
    return this.pass(this.undecided);
  }
}
