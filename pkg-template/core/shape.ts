// Checks a config or a provider's payload against a table of its fields' types.
import { requireKeys } from "./config.js";
import { FloorkeeperError } from "./error.js";

/** The value at a dotted path, or nothing if the payload has no such path. */
export function fieldAt(payload: unknown, path: string): unknown {
  return path.split(".").reduce((value, key) => (value as Record<string, unknown> | undefined)?.[key], payload);
}

type TypeName = "string" | "number" | "boolean" | "function" | "object";

/** Each path's `typeof`, or two of them joined by ` or `. With a `?` it may also be absent. */
export type Shape = Record<string, `${TypeName}${"" | ` or ${TypeName}`}${"" | "?"}`>;

/** The first path whose value has another type than the shape says. */
export function findWrongField(payload: unknown, shape: Shape): string | undefined {
  return Object.entries(shape).find(([path, types]) => {
    const value = fieldAt(payload, path);
    return value === undefined ? !types.endsWith("?") : !types.includes(typeof value);
  })?.[0];
}

/** Throws for the first field of the wrong type. A string that is required must not be empty. */
export function checkFields(config: unknown, shape: Shape): void {
  const isBlank = (path: string) => !shape[path]?.endsWith("?") && fieldAt(config, path) === "";
  const field = findWrongField(config, shape) ?? Object.keys(shape).find(isBlank);
  if (!field) return;
  const problem = isBlank(field) ? "must not be empty" : `must be of type ${shape[field]?.replace("?", "")}`;
  throw new FloorkeeperError("invalid_options", field, problem);
}

/** As `checkFields`, and also throws for a field that the shape does not name. */
export function checkConfig(config: unknown, shape: Shape): void {
  const known = Object.keys(shape).map((path) => path.replace(/\..*/, ""));
  requireKeys(config ?? {}, "config", known, "");
  checkFields(config, shape);
}

/** Gives nothing for what is not JSON, because the parser's own message quotes the text. */
export function parseJson(text: unknown): unknown {
  try {
    return JSON.parse(text as string);
  } catch {
    return undefined;
  }
}
