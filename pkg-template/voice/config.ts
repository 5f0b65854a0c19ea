import { FloorkeeperError } from "../core/error.js";
import type { Options, Session } from "../generated/voice.js";
import type { VoiceSessionConfig } from "./api.js";
import type { StoragePort } from "./ports.js";

/** Each setting's type, or the methods that it must have. The reducer checks those with `0`. */
const SETTINGS: Record<keyof VoiceSessionConfig, 0 | "function" | "string" | string[]> = {
  recognition: ["start"],
  model: ["complete"],
  speech: ["play"],
  tools: [],
  storage: ["load", "save"],
  context: 0,
  speculation: ["isConsequential"],
  confirmBySpeech: "function",
  observe: "function",
  onError: "function",
  sessionId: "string",
  options: [],
  from: 0,
  clock: ["now", "setTimer"],
  statusTexts: [],
  record: ["attach"],
};

export function refuse(field: string, problem: string): never {
  throw new FloorkeeperError("invalid_options", field, problem);
}

export function check(field: string, value: unknown, shape: string | string[]): void {
  const isType = typeof shape === "string";
  if (typeof value !== (isType ? shape : "object") || value === null || Array.isArray(value)) {
    refuse(field, isType ? `must be a ${shape}` : "must be an object");
  }
  if (!isType) for (const name of shape) check(`${field}.${name}`, Object(value)[name], "function");
}

export function checkConfig(config: VoiceSessionConfig): void {
  check("config", config, []);
  for (const [field, value] of Object.entries(config)) {
    if (!Object.keys(SETTINGS).includes(field)) refuse(field, "is not a setting of createVoiceSession");
    const shape = SETTINGS[field as keyof VoiceSessionConfig];
    if (shape && value !== undefined) check(field, value, shape);
  }
  for (const [name, tool] of Object.entries(config.tools ?? {})) check(`tools.${name}`, tool, ["run"]);
  if (config.speech?.prepare !== undefined) check("speech", config.speech, ["prepare"]);
  const stableMs = config.speculation?.stableMs ?? 0;
  if (!Number.isFinite(stableMs) || stableMs < 0) refuse("speculation.stableMs", "must be a number, zero or more");
}

/** The session to go on from, if the storage holds one. */
export function load(storage: StoragePort | undefined): Session | undefined {
  const stored = storage?.load() ?? undefined;
  if (Object(stored).then) refuse("storage.load", "must give the session itself, not a promise: read it beforehand");
  return stored;
}

/** Which tools run unconfirmed is for today's config to say, never for a stored session. */
export function optionsOf({ options, tools }: VoiceSessionConfig, stored?: Session): Options | undefined {
  const named = options?.readOnlyTools ?? [];
  if (!tools || !Array.isArray(named)) return options;
  const marked = Object.keys(tools).filter((name) => tools[name]?.readOnly === true);
  return { ...(options ?? stored?.options), readOnlyTools: [...named, ...marked] };
}
