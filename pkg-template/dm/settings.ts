import { type Clock, createDeviceClock } from "../core/clock.js";
import { requireCount, requireKeys, requireOption, requirePort, requireType } from "../core/config.js";
import type { StatusTexts } from "../core/status.js";
import { createToolbox, type Tool, type Toolbox } from "../core/tools.js";
import type { EscalationRules, History, Options, StatusCode } from "../generated/dm.js";
import { type Observers, type Reporter, reporterOf } from "./observation.js";
import type {
  ChatPort,
  HandoffDetails,
  ModelPort,
  ModerationPort,
  NotifyPort,
  ToolRun,
  TranslatePort,
} from "./ports.js";
import { requiresHuman } from "./pure.js";

/** What makes a user's message need a person. */
export interface Escalation extends EscalationRules {
  /** The app's own rule, asked if no other matches. It must answer at once. If it throws, a person is needed. */
  when?(message: { text: string; tags: readonly string[] }): boolean;
}

/** What the model reads. */
export interface ContextPolicy {
  /** How many of the newest consented messages. Default 20. */
  maxMessages?: number;
  /** How far back: to the consent now in force, also its earlier exchanges, or also those with agents. Default `"consent"`. */
  history?: History;
  /** The model reads the user's messages translated into this language. Default: it reads the source. */
  translateTo?: string;
}

/** The ports and policies that a coordinator and a server have in common. */
export interface EffectsConfig extends Observers {
  /** Carries the replies of the AI and of agents. Without it, a reply is delivered by joining the transcript. */
  chat?: ChatPort;
  /** Without it, each reply that the AI owes is handed to a person. */
  model?: ModelPort;
  /** Needed with `model`. `"none"` approves every draft unread. */
  moderation?: ModerationPort | "none";
  /** Shows each reply while the model writes it. With a `chat` port, replies are sent whole. Default `false`. */
  stream?: boolean;
  /** What the model may call, by name. A call waits for the user's confirmation, unless its tool is `readOnly`. */
  tools?: Readonly<Record<string, Tool<ToolRun>>>;
  /** Tells the agents of a handoff. */
  notify?: NotifyPort;
  /**
   * Picks the queue of a handoff, or gives nothing to leave it as it is. It must answer at once, because the queue is
   * stored with the handoff, and a server may ask twice.
   */
  route?(handoff: HandoffDetails): string | undefined;
  /** Also sends each change of authority through `chat`, for users who see no view. Default `false`. */
  notices?: boolean;
  /** The app's own text for any status code. */
  statusTexts?: StatusTexts<StatusCode>;
  /** Needed for `translate` and `context.translateTo`. */
  translate?: TranslatePort;
  /** What makes a message need a person. */
  escalation?: Escalation;
  /** What the model reads. */
  context?: ContextPolicy;
  /** The reducer's options. They replace those of a stored state. */
  options?: Options;
  /** The source of time. Default: the system's. */
  clock?: Clock;
}

export interface Settings
  extends Reporter,
    Pick<
      EffectsConfig,
      "chat" | "model" | "moderation" | "notify" | "translate" | "route" | "notices" | "statusTexts" | "options"
    > {
  /** Without ports, effects are left to the app. */
  hasPorts: boolean;
  isObserved: boolean;
  stream: boolean;
  toolbox: Toolbox<ToolRun>;
  /** Absent at its default. */
  history?: History;
  rules: EscalationRules;
  when?: Escalation["when"];
  maxMessages: number;
  translateTo?: string;
  clock: Clock;
}

const SHARED_KEYS =
  "chat model moderation stream tools notify translate route notices statusTexts escalation context options clock observe onError".split(
    " ",
  );
const LANGUAGE_TAG = /^[A-Za-z][\w-]{0,34}$/;

export const isLanguage = (value: unknown): value is string => typeof value === "string" && LANGUAGE_TAG.test(value);

export function readSettings(config: EffectsConfig, ownKeys: readonly string[]): Settings {
  requireKeys(config, "config", [...SHARED_KEYS, ...ownKeys]);
  const {
    chat,
    model,
    moderation,
    notify,
    translate,
    escalation = {},
    context = {},
    clock = createDeviceClock(),
  } = config;
  requirePort(chat, "chat", "send", "findByClientMessageId");
  requirePort(model, "model", "draft");
  if (moderation !== "none") requirePort(moderation, "moderation", "review");
  const remedy = 'pass a moderation port, or "none" to send drafts unreviewed';
  requireOption(!model || moderation, "moderation", `is needed with a model: ${remedy}`);
  requirePort(model?.tools, "model.tools");
  requireType(config.stream, "stream", "boolean");
  requirePort(notify, "notify");
  requirePort(translate, "translate");
  const { route, notices, statusTexts } = config;
  requirePort(route, "route");
  requireType(notices, "notices", "boolean");
  requirePort(clock, "clock", "now", "setTimer");
  requirePort(config.observe, "observe");
  requirePort(config.onError, "onError");

  requireKeys(escalation, "escalation", ["phrases", "words", "tags", "when"]);
  const { when, ...rules } = escalation;
  requirePort(when, "escalation.when");
  if (config.escalation) requiresHuman({ text: "" }, rules);

  requireKeys(context, "context", ["maxMessages", "history", "translateTo"]);
  const { maxMessages = 20, translateTo } = context;
  requireCount(maxMessages, "context.maxMessages");
  if (translateTo !== undefined) {
    requireOption(isLanguage(translateTo), "context.translateTo", "must be a language tag");
    requireOption(translate, "context.translateTo", "needs the translate port");
  }
  const given = context.history ?? config.options?.history;
  const isKnown = [undefined, "consent", "conversation", "with_agents"].includes(given);
  requireOption(isKnown, "context.history", 'must be "consent", "conversation" or "with_agents"');
  const history = given === "consent" ? undefined : given;

  const ports = { chat, model, moderation, notify, translate };
  return {
    ...{ ...ports, route, notices, statusTexts, rules, when, maxMessages, translateTo, history, clock },
    ...reporterOf(config, () => clock.now()),
    options: context.history ? { ...config.options, history } : config.options,
    // A chat service cannot fence an edit, so text could grow there after a takeover.
    stream: config.stream === true && !chat,
    toolbox: createToolbox(config.tools ?? {}),
    hasPorts: true,
    isObserved: config.observe !== undefined,
  };
}
