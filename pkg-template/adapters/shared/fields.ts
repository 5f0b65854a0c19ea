import { FloorkeeperError } from "../../core/error.js";

/** The value at a dotted path, or nothing if the payload has no such path. */
export function fieldAt(payload: unknown, path: string): unknown {
  return path.split(".").reduce((value, key) => (value as Record<string, unknown> | undefined)?.[key], payload);
}

/** Each path's `typeof`. With a `?` it may also be absent. */
export type Shape = Record<string, `${"string" | "number" | "boolean" | "function"}${"" | "?"}`>;

/** The first path that does not fit. */
export function misfit(payload: unknown, shape: Shape): string | undefined {
  return Object.entries(shape).find(([path, type]) => {
    const value = fieldAt(payload, path);
    return value === undefined ? !type.endsWith("?") : !type.startsWith(typeof value);
  })?.[0];
}

export function checkConfig(config: unknown, shape: Shape): void {
  const full: Shape = { ...shape, report: "function?" };
  const field = misfit(config, full) ?? Object.keys(full).find((path) => fieldAt(config, path) === "");
  if (field) {
    const type = full[field]?.replace("?", "").replace("string", "non-empty string");
    throw new FloorkeeperError("invalid_options", field, `must be a ${type}`);
  }
  const known = Object.keys(full).map((path) => path.split(".")[0]);
  const unknown = Object.keys(config as object).find((key) => !known.includes(key));
  if (unknown) throw new FloorkeeperError("invalid_options", unknown, "is not an option");
}

/** Gives nothing for what is not JSON, because the parser's own message quotes the text. */
export function parseJson(text: unknown): unknown {
  try {
    return JSON.parse(text as string);
  } catch {
    return undefined;
  }
}
