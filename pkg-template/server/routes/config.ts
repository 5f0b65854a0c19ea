// What an app passes to `authority.handler`.
import { requireCount, requireKeys, requireOption, requireType } from "../../core/config.js";
import type { Content } from "../../dm/message.js";
import { type Identity, LONGEST_POLL_MS } from "../../dm/remote/protocol.js";

/** A message that a user or an agent has sent, before it is stored. */
export interface ScreenedMessage extends Content {
  messageId: string;
  author: "user" | "human";
  /** It is an agent's note. */
  note?: true;
  text: string;
  /** The sender's word, until `screen` replaces them. Only a user's message has tags. */
  tags?: readonly string[];
}

/** The fields to replace, or the sentence with which to refuse the message. */
export type ScreenVerdict = Partial<Pick<ScreenedMessage, "text" | "tags" | keyof Content>> | { refuse: string };

/** Who may come in, and what they may send and see. */
export interface HandlerConfig {
  /**
   * Says who made a request, or gives nothing to refuse it. `conversationId` is the one that the request names: give it
   * back only if it is this user's, and refuse an agent who may not see it. The waiting list and the inbox ask
   * once with none, and then about each conversation that they would list or open.
   */
  authenticate(
    request: Request,
    asked: { conversationId: string | undefined },
  ): Identity | null | undefined | Promise<Identity | null | undefined>;
  /** Sees each incoming message that is within its sender's rate, and gives nothing to store it as it is. */
  screen?(
    message: ScreenedMessage,
    from: { conversationId: string; identity: Identity; request: Request },
    // biome-ignore lint/suspicious/noConfusingVoidType: a function that only looks has no `return`
  ): ScreenVerdict | void | Promise<ScreenVerdict | void>;
  /** Users get agents' labels, and never their ids. Default `true`. */
  hideAgentIds?: boolean;
  /** The largest request body. The default, 2,097,152, admits every message within the limits. */
  maxBodyBytes?: number;
  /**
   * How many messages and other actions the user, and each agent, may send to one conversation. Typing, read marks and
   * a call's reports have rates of their own. Default 60.
   */
  requestsPerMinute?: number;
  /** How long a poll with nothing new is held open. Keep it below any proxy's time limit. Default and most: 25,000. */
  holdMs?: number;
}

export type HandlerSettings = ReturnType<typeof readHandlerConfig>;

export function readHandlerConfig(config: HandlerConfig) {
  requireOption(typeof config?.authenticate === "function", "authenticate", "must be a function");
  requireKeys(config, "config", "authenticate screen hideAgentIds maxBodyBytes requestsPerMinute holdMs".split(" "));
  // The longest message has about 270,000 UTF-16 units, and JSON may spend six bytes on each.
  const { maxBodyBytes = 2 ** 21, requestsPerMinute = 60, holdMs = LONGEST_POLL_MS, hideAgentIds = true } = config;
  requireType(config.screen, "screen", "function");
  requireType(hideAgentIds, "hideAgentIds", "boolean");
  requireCount(maxBodyBytes, "maxBodyBytes");
  requireCount(requestsPerMinute, "requestsPerMinute");
  requireCount(holdMs, "holdMs");
  return { app: config, maxBodyBytes, requestsPerMinute, holdMs, hideAgentIds };
}
