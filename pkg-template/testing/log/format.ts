// The format of a log, and reading one.
import { FloorkeeperError } from "../../core/error.js";

/** A log is JSON Lines: a `Heading`, then each event with its `at`. */
export const LOG_FORMAT = 1;

export interface Heading {
  format: number;
  reducer: "voice" | "dm";
  redacted: boolean;
  /** The state before the first event. */
  state: unknown;
}

const MAX_EVENTS = 1_000_000;

interface Line<Value> {
  line: number;
  value: Value;
}

/** Splits a log into its heading and its events, which the reducer has yet to check. */
export function readLog(text: string): { heading: Line<Heading>; events: Line<unknown>[] } {
  if (typeof text !== "string") throw new FloorkeeperError("invalid_state", "the log", "must be a string");
  let heading: Line<Heading> | undefined;
  const events: Line<unknown>[] = [];
  let line = 0;
  for (const [, content = ""] of text.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
    line++;
    // `trim` also strips a byte order mark.
    const json = content.trim();
    if (!json) continue;
    const value = parse(json, line);
    if (!heading) heading = { line, value: checkHeading(value, line) };
    else if (isHeading(value)) refuse(line, "starts another log; replay one log at a time");
    else if (events.push({ line, value }) > MAX_EVENTS) {
      throw new FloorkeeperError("limit_exceeded", "the log", "has over 1,000,000 events");
    }
  }
  if (!heading) throw new FloorkeeperError("invalid_state", "the log", "is empty");
  if (heading.value.redacted && heading.value.reducer === "voice") upgradeStandIns(heading.value, events);
  return { heading, events };
}

/**
 * Masks with no capital `X` hide the spaces too, so a cut at any offset would fall inside one long word and commit
 * nothing. In a script without spaces each character is a word.
 */
function upgradeStandIns(heading: Heading, lines: Line<unknown>[]): void {
  const events = lines.map(({ value }): { type?: unknown; text?: unknown } => Object(value));
  const replies = events.filter(({ type, text }) => typeof text === "string" && String(type).startsWith("MODEL_"));
  // A reply that was under way when the log began has its capital in the heading.
  const hasDraft = JSON.stringify(heading.state).includes('"assistantDraft"');
  if (hasDraft || replies.some(({ text }) => String(text).includes("X"))) return;
  for (const reply of replies) reply.text = String(reply.text).replace(/x/g, "口");
}

function refuse(line: number, problem: string): never {
  throw new FloorkeeperError("invalid_state", `line ${line}`, problem);
}

function parse(json: string, line: number): unknown {
  try {
    return JSON.parse(json);
  } catch {
    // The parser's own message quotes the text.
    const problem = json.includes("\0")
      ? "is not UTF-8; save the log as UTF-8"
      : "is not valid JSON; a log has one whole JSON object on each line";
    throw new FloorkeeperError("invalid_event", `line ${line}`, problem);
  }
}

function isHeading(value: unknown): value is Heading {
  const fields: object = Object(value);
  return "format" in fields && "reducer" in fields && !("type" in fields);
}

function checkHeading(value: unknown, line: number): Heading {
  if (!isHeading(value)) refuse(line, "is no heading; a log starts with its format, reducer and state");
  if (value.format > LOG_FORMAT) refuse(line, "has a newer format than this release reads; upgrade floorkeeper");
  if (value.format !== LOG_FORMAT) refuse(line, "has an unknown format");
  if (value.reducer !== "voice" && value.reducer !== "dm") refuse(line, 'names a reducer other than "voice" or "dm"');
  if (!value.state) refuse(line, "has no state");
  return value;
}
