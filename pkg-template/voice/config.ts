import { requireKeys, requireObject, requireOption, requirePort, requireType } from "../core/config.js";
import type { Options, Session } from "../generated/voice.js";
import type { VoiceSessionConfig } from "./api.js";
import type { StoragePort } from "./ports.js";

/** The settings that are ports, each with the methods that it must have. One with none is a function. */
const PORTS = {
  recognition: ["start"],
  model: ["complete"],
  speech: ["play"],
  storage: ["load", "save"],
  speculation: ["isConsequential"],
  clock: ["now", "setTimer"],
  record: ["attach"],
  confirmBySpeech: [],
  onModelText: [],
  observe: [],
  onError: [],
} satisfies Partial<Record<keyof VoiceSessionConfig, string[]>>;

const OBJECTS = ["options", "statusTexts"] as const;

export function checkConfig(config: VoiceSessionConfig): void {
  // The reducer checks `context` and `from`, and the toolbox checks `tools`.
  requireKeys(config, "config", [...Object.keys(PORTS), ...OBJECTS, "tools", "sessionId", "context", "from"], "");
  for (const [field, methods] of Object.entries(PORTS)) {
    const port = config[field as keyof typeof PORTS];
    if (port !== undefined && methods.length > 0) requireObject(port, field);
    requirePort(port, field, ...methods);
  }
  for (const field of OBJECTS) if (config[field] !== undefined) requireObject(config[field], field);
  requireType(config.sessionId, "sessionId", "string");
  requirePort(config.speech?.prepare, "speech.prepare");
  requirePort(config.speech?.unlock, "speech.unlock");
  const stableMs = config.speculation?.stableMs ?? 0;
  requireOption(Number.isFinite(stableMs) && stableMs >= 0, "speculation.stableMs", "must be a number, zero or more");
}

/** The session to go on from, if the storage holds one. */
export function load(storage: StoragePort | undefined): Session | undefined {
  const stored = storage?.load() ?? undefined;
  requireOption(
    !Object(stored).then,
    "storage.load",
    "must give the session itself, not a promise: read it beforehand",
  );
  return stored;
}

/** The app's options over those that the speech port suggests. With none of the app's, a stored session's lie below both. */
export function optionsOf(
  { options, speech }: VoiceSessionConfig,
  readOnlyTools?: string[],
  stored?: Session,
): Options | undefined {
  if (!readOnlyTools && !speech?.suggestedOptions) return options;
  const own = Object.entries(options ?? {}).filter(([, value]) => value !== undefined);
  const merged: Options = { ...(!options && stored?.options), ...speech?.suggestedOptions, ...Object.fromEntries(own) };
  const named = options?.readOnlyTools ?? [];
  if (!readOnlyTools || !Array.isArray(named)) return merged;
  // Which tools run unconfirmed is for today's config to say, never for a stored session.
  return { ...merged, readOnlyTools: [...named, ...readOnlyTools] };
}
