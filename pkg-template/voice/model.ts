import type { Message } from "../generated/voice.js";
import { refuse } from "./config.js";
import { attempt, type Host } from "./host.js";
import type { ModelPort, Tool } from "./ports.js";

/** Runs requests to the model. */
export function createModelRunner(
  { send, newId, report, closing }: Host,
  model: ModelPort,
  tools: Record<string, Tool> | undefined,
  context: (speculating?: string) => Message[],
) {
  const running = new Map<string, AbortController>();
  const definitions = Object.entries(tools ?? {}).map(([name, { description, parameters }]) => ({
    name,
    description,
    parameters,
  }));
  closing.addEventListener("abort", () => {
    for (const request of running.values()) request.abort();
  });

  function start(turnId: string, isSpeculative?: boolean): string {
    const ids = { turnId, requestId: newId() };
    const controller = new AbortController();
    const { signal } = controller;
    let isStarted = false;

    async function run(): Promise<void> {
      isStarted = send({ type: isSpeculative ? "SPECULATION_STARTED" : "MODEL_STARTED", ...ids });
      // A listener may have cancelled it already.
      if (!isStarted || signal.aborted) return;
      const messages = context(isSpeculative ? turnId : undefined);
      const reply = await model.complete({ ...ids, messages, tools: definitions, signal });
      if (typeof reply === "string") return void send({ type: "MODEL_COMPLETED", ...ids, text: reply });
      for await (const piece of reply) {
        if (typeof piece === "string") {
          // Empty pieces would put the deadline off for ever.
          if (piece ? !send({ type: "MODEL_DELTA", ...ids, text: piece }) : signal.aborted) return;
          continue;
        }
        const { callId, name } = piece;
        if (tools && !definitions.some((tool) => tool.name === name))
          refuse("tools", "lacks one that the model called");
        send({ type: "TOOL_REQUESTED", ...ids, callId, name, arguments: piece.arguments });
        if (signal.aborted) return;
      }
      send({ type: "MODEL_COMPLETED", ...ids });
    }

    running.set(ids.requestId, controller);
    attempt(run, (error) => {
      if (signal.aborted) return;
      if (isStarted || !isSpeculative)
        send({ type: "FAILED", reason: "model_error", ...(isStarted ? ids : { turnId }) });
      report(error, { source: "model", ...ids });
    }).then(() => running.delete(ids.requestId));
    return ids.requestId;
  }

  function cancel(requestId: string): void {
    running.get(requestId)?.abort();
    running.delete(requestId);
  }

  return { start, cancel };
}
