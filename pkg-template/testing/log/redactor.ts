// What the redactors of both reducers share: hiding the texts whose words no rule reads.

export type Fields = Record<string, unknown>;

/** What the reducer made of an event. */
export interface Outcome {
  effects: readonly { type: string; turnId?: string }[];
  rejected?: { reason: string };
}

/** Replaces texts by stand-ins that lead to the same phases, modes and rejections. */
export interface Redactor<State> {
  state(state: State): unknown;
  event(event: Fields, outcome: Outcome): object;
}

/** For each name of a field that holds text, what the log gets in its place. */
export type StandIns = Readonly<Record<string, (text: string) => string>>;

export const HIDDEN = "redacted";

/** Stands for a delta that added nothing to a spoken reply. `speakable` drops it too, and it renews the model's deadline. */
export const DROPPED = "😶";

export const hide = (text: string): string => text && HIDDEN;

/** A copy of `value` with a stand-in in each text field, at any depth. */
export function withStandIns<Value>(value: Value, standIns: StandIns, field = ""): Value {
  if (typeof value === "string") return (standIns[field]?.(value) ?? value) as Value;
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => withStandIns(item, standIns, field)) as Value;
  const entries = Object.entries(value).map(([key, inner]) => [key, withStandIns(inner, standIns, key)]);
  return Object.fromEntries(entries);
}
