import type { ErrorCode } from "../generated/voice.js";

export type { ErrorCode };

/** Malformed input. It names the field at fault and never quotes its value. */
export class FloorkeeperError extends Error {
  override readonly name = "FloorkeeperError";
  /** Which kind of input was malformed. */
  readonly code: ErrorCode;
  /** The path of the field at fault, such as `turns.t1.phase`. */
  readonly field: string;

  constructor(code: ErrorCode, field: string, problem: string) {
    super(`${field} ${problem}`);
    this.code = code;
    this.field = field;
  }
}

/** Checks a field of an event or a message. */
export function requireField(isValid: unknown, field: string, problem: string): asserts isValid {
  if (!isValid) throw new FloorkeeperError("invalid_event", field, problem);
}

/** The longest text that a reducer takes, in UTF-16 units. */
export const MAX_TEXT = 100_000;

export function requireWithin(count: number, limit: number, field: string, of = "UTF-16 units"): void {
  if (count > limit) throw new FloorkeeperError("limit_exceeded", field, `has more than ${limit} ${of}`);
}
