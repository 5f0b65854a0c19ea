import type { streamText } from "ai";
import { requireOption } from "../../core/config.js";
import { fieldAt } from "../../core/shape.js";
import type { ModelPort } from "../../voice/ports.js";
import { toVoiceModel } from "../shared/model.js";
import { checkSettings } from "./call.js";
import { createProvider, OWN_SETTINGS } from "./provider.js";

/** The settings of the SDK's `streamText`, such as `model` and `temperature`. The tools are the voice session's. */
export type VoiceModelConfig = Omit<
  Parameters<typeof streamText>[0],
  (typeof OWN_SETTINGS)[number] | "tools" | "stopWhen" | "streamRetries"
>;

/** Streams a voice session's replies and tool calls from an AI SDK model. The SDK never runs a tool. */
export function createVoiceModel(config: VoiceModelConfig): ModelPort {
  checkSettings(config, "doStream", [...OWN_SETTINGS, "stopWhen"]);
  const mayRetry = fieldAt(config, "streamRetries") !== undefined;
  requireOption(!mayRetry, "streamRetries", "would speak half a reply and then a second one");
  requireOption(!fieldAt(config, "tools"), "tools", "belong to the voice session, which has each call confirmed");
  return toVoiceModel(createProvider(config));
}
