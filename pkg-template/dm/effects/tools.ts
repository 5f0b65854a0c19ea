// The tools of the app and of the model: which there are, what each call needs, and one run.
import { requireField } from "../../core/error.js";
import { type CallFault, createToolbox, parseArguments, type Toolbox, type ToolRequest } from "../../core/tools.js";
import type { Approval, ToolCall } from "../../generated/dm.js";
import type { Input } from "../commit/input.js";
import { readText, wellFormed } from "../content.js";
import { compact } from "../message.js";
import type { DraftRequest, ModelTool, ToolRun } from "../ports.js";
import { asWritten, readContext, uniqueCallId } from "./context.js";
import { isAwaited, type JobOf } from "./job.js";
import { answer, ask, type Run } from "./run.js";

/** Leaves room for our prefix within the reducer's limit on ids. */
const MAX_ID = 200;

const NOT_RUN = "The call did not run, because its tool could not be loaded.";

/** The tools of one request. Where both have a name, the app's tool counts. */
export class Tools {
  private readonly modelsToolbox: Toolbox<ToolRun>;

  private constructor(
    private readonly run: Run,
    private readonly models: Record<string, ModelTool>,
  ) {
    this.modelsToolbox = createToolbox(models);
  }

  static async of(request: Omit<DraftRequest, "tools" | "stream">, run: Run): Promise<Tools> {
    return new Tools(run, (await run.settings.model?.tools?.(request)) ?? {});
  }

  get definitions() {
    const apps = this.run.settings.toolbox;
    return [...apps.definitions, ...this.modelsToolbox.definitions.filter(({ name }) => !holds(apps, name))];
  }

  toolboxOf(name: string): Toolbox<ToolRun> {
    return holds(this.run.settings.toolbox, name) ? this.run.settings.toolbox : this.modelsToolbox;
  }

  /** Checks a call of the model's, and says what it needs before it runs. */
  async prepare(request: ToolRequest, epoch: number, index: number): Promise<ToolCall> {
    const name = readText(request.name, "name", MAX_ID);
    requireField(name !== "", "name", "must name a tool");
    const given = readText(request.arguments, "arguments");
    const parsed = parseArguments(given);
    // Written anew, so that no escape or repeated key makes moderation and the user read other than what runs.
    const call = { name, arguments: parsed === undefined ? given : JSON.stringify(parsed) };
    const callId = uniqueCallId(epoch, index, wellFormed(String(request.callId ?? "").slice(0, MAX_ID)));
    const fault = await this.toolboxOf(name).check(call);
    if (fault) return { callId, ...call, fault: wellFormed(describe(fault)) };
    return compact({ callId, ...call, approval: await this.approvalOf(name, parsed, callId) });
  }

  private async approvalOf(name: string, args: unknown, callId: string): Promise<Approval> {
    const toolbox = this.toolboxOf(name);
    if (toolbox.readOnly.includes(name)) return "read_only";
    if (toolbox !== this.modelsToolbox) return "user";
    const { conversationId, signal } = this.run;
    const needs = this.models[name]?.needsApproval;
    const isNeeded = typeof needs === "function" ? await needs(args, { conversationId, callId, signal }) : needs;
    return isNeeded ? "user_or_person" : "granted";
  }
}

const holds = ({ definitions }: Toolbox<ToolRun>, name: string) => definitions.some((tool) => tool.name === name);

function describe({ problem, detail }: CallFault): string {
  if (problem === "unknown_tool") return "The call did not run: there is no such tool.";
  return `The call did not run: its arguments are not valid. ${detail ?? "They must be JSON."}`;
}

export const lostCall = ({ callId }: JobOf<"RUN_TOOL">): Input => answer({ type: "TOOL_LOST", callId });

export async function runTool(job: JobOf<"RUN_TOOL">, run: Run): Promise<Input | undefined> {
  const { conversationId, settings, host, signal } = run;
  const { callId } = job;
  const toolbox = await findToolbox(job, run);
  const begun = job.readOnly ? { state: await host.state() } : await host.begin();
  if (begun === "begun_before") return lostCall(job);
  if (begun === "lost" || !isAwaited(job, begun.state)) return undefined;
  const { result, failure } = (await toolbox?.run(job, { conversationId, callId, signal })) ?? { result: NOT_RUN };
  // A tool that was aborted has not failed: its outcome is unknown.
  if (failure && signal.aborted) return undefined;
  if (failure) settings.report(failure.error, { source: "tool", conversationId });
  return answer({ type: "TOOL_FINISHED", callId, result: wellFormed(result) });
}

async function findToolbox(job: JobOf<"RUN_TOOL">, run: Run): Promise<Toolbox<ToolRun> | undefined> {
  const { conversationId, settings, signal } = run;
  if (holds(settings.toolbox, job.name)) return settings.toolbox;
  const context = (await readContext(job, run))?.map(asWritten) ?? [];
  const request = { conversationId, sourceMessageId: job.sourceMessageId, context, signal };
  return ask(run, "tool", async () => (await Tools.of(request, run)).toolboxOf(job.name));
}
