import { attempt, type EffectOf, type Host } from "./host.js";
import type { Tool } from "./ports.js";

/** Runs a call that the reducer has authorized. What a tool throws may hold secrets, so the model never reads it. */
export function runTool({ send, report, closing }: Host, tool: Tool | undefined, call: EffectOf<"RUN_TOOL">): void {
  const ids = { turnId: call.turnId, callId: call.callId };
  const finish = (result: string) => send({ type: "TOOL_FINISHED", ...ids, result });
  const controller = new AbortController();
  const abort = () => controller.abort();
  let failure = "The call did not run: its tool is unknown, or its arguments are not JSON.";

  async function run(): Promise<void> {
    let args: unknown;
    try {
      args = JSON.parse(call.arguments.trim() || "{}");
    } catch {
      // The parser's own message quotes the text.
    }
    if (args === undefined || !tool?.run) return void finish(failure);
    failure = "The call failed, and may or may not have taken effect.";
    const result = await tool.run(args, { ...ids, signal: controller.signal });
    failure = "The call ran, but its result could not be read.";
    finish(typeof result === "string" ? result : (JSON.stringify(result) ?? ""));
  }

  closing.addEventListener("abort", abort);
  attempt(run, (error) => {
    if (closing.aborted) return;
    finish(failure);
    report(error, { source: "tool", ...ids });
  }).then(() => closing.removeEventListener("abort", abort));
}
