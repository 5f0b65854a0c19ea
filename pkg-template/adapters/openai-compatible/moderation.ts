import type { ModerationPort } from "../../dm/ports.js";
import { serverError } from "../shared/model-error.js";
import { describe, picturesOf } from "../shared/prompt.js";
import { createEndpoint, type EndpointConfig, imagePart, parseAnswer } from "./endpoint.js";

/**
 * Reviews drafts with `/moderations`. Only `flagged: false` approves. An error or a malformed answer throws, which
 * a conversation reports and counts as `unavailable`.
 */
export function createModeration(config: EndpointConfig): ModerationPort {
  const post = createEndpoint(config, "moderations");

  async function isFlagged(input: unknown, signal: AbortSignal): Promise<boolean> {
    const response = await post({ input }, signal);
    const flagged = parseAnswer<{ results?: { flagged?: unknown }[] }>(await response.text()).results?.[0]?.flagged;
    if (typeof flagged !== "boolean") throw serverError("gave no verdict");
    return flagged;
  }

  return {
    async review(text, draft) {
      // OpenAI takes one picture in a request.
      const inputs = [describe(text, draft), ...picturesOf(draft).map((picture) => [imagePart(picture)])];
      const flags = await Promise.all(inputs.map((input) => isFlagged(input, draft.signal)));
      return { decision: flags.includes(true) ? "blocked" : "approved" };
    },
  };
}
