import { FloorkeeperError } from "./error.js";

type Fields = Record<string, unknown>;

/** `next`, with every part that equals its counterpart in `previous` replaced by that counterpart. */
export function share<Value>(previous: unknown, next: Value): Value {
  if (previous === next || !isObject(previous) || !isObject(next)) return next;
  const fields: Fields = next;
  const keys = Object.keys(fields);
  let isSame = keys.length === Object.keys(previous).length;
  for (const key of keys) {
    fields[key] = share(previous[key], fields[key]);
    isSame &&= fields[key] === previous[key];
  }
  return isSame ? (previous as Value) : next;
}

function isObject(value: unknown): value is Fields {
  return typeof value === "object" && value !== null;
}

/** Sets an own property even if the key is `__proto__`. */
export function put<Value>(record: Record<string, Value>, key: string, value: Value): void {
  Object.defineProperty(record, key, { value, enumerable: true, writable: true, configurable: true });
}

/** Runs code that walks a caller's state, in which a getter may throw. */
export function reading<Result>(field: string, read: () => Result): Result {
  try {
    return read();
  } catch {
    throw new FloorkeeperError("invalid_state", field, "threw when it was read");
  }
}

/** Takes a stored state as JSON text or as the parsed value. */
export function parseStored(field: string, stored: unknown): unknown {
  if (typeof stored !== "string") return stored;
  try {
    // `trim` also strips a byte order mark.
    return JSON.parse(stored.trim());
  } catch {
    // The parser's own message quotes the text.
    throw new FloorkeeperError("invalid_state", field, "is not valid JSON");
  }
}

/** Hermes has no `crypto`. These ids need only differ from each other, and are no secret. */
export function newId(): string {
  return [Date.now(), Math.random() * 2 ** 52, Math.random() * 2 ** 52]
    .map((part) => Math.floor(part).toString(36))
    .join("");
}
