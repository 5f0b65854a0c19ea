// The app's tools, for a voice session and a chat alike. The reducers decide whether a call may run.
import { requireObject, requireOption, requirePort } from "./config.js";
import { FloorkeeperError, MAX_TEXT } from "./error.js";
import { parseJson } from "./shape.js";

/** A tool as the model is told of it. */
export interface ToolDefinition {
  name: string;
  description?: string;
  /** A JSON Schema of its arguments. */
  parameters?: Record<string, unknown>;
}

/** The model's wish to call a tool. */
export interface ToolRequest {
  callId: string;
  name: string;
  /** The whole JSON text. */
  arguments: string;
}

interface SchemaIssue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

type Validated = { readonly value?: unknown; readonly issues?: readonly SchemaIssue[] | undefined };

/** A [Standard Schema](https://standardschema.dev) that can give its JSON Schema, such as one of Zod 4.2 or later. */
export interface ToolSchema {
  readonly "~standard": {
    validate(value: unknown): Validated | Promise<Validated>;
    readonly jsonSchema: { input(options: { target: "draft-07" }): Record<string, unknown> };
  };
}

/** Something that the model may ask for. */
export interface Tool<Run> {
  description?: string;
  /** Its arguments: a Standard Schema, which also checks them, or a JSON Schema, which only tells the model. */
  parameters?: ToolSchema | Record<string, unknown>;
  /** It changes nothing, so it runs without the user's confirmation. */
  readOnly?: boolean;
  /**
   * `args` is the output of the Standard Schema, or else the model's JSON, parsed and not checked. The model reads the
   * result, as JSON unless it is a string.
   */
  run(args: unknown, run: Run): unknown;
}

/** Why a call cannot run. */
export interface CallFault {
  problem: "unknown_tool" | "bad_arguments";
  /** What the schema found wrong, for the model to correct. */
  detail?: string;
}

/** How a run ended. */
export interface ToolOutcome {
  /** What the model reads. */
  result: string;
  /** What was thrown. It may hold secrets, so it is for the app alone. */
  failure?: { error: unknown };
}

export interface Toolbox<Run> {
  readonly definitions: ToolDefinition[];
  /** The names of the tools that need no confirmation. */
  readonly readOnly: string[];
  /** Why the call cannot run, if it cannot. It gives a promise only for a schema that does, and throws if that throws. */
  check(call: Omit<ToolRequest, "callId">): CallFault | undefined | Promise<CallFault | undefined>;
  /** Runs a call that its reducer has authorized. It never rejects. */
  run(call: Omit<ToolRequest, "callId">, run: Run): Promise<ToolOutcome>;
}

const MAX_DETAIL_UNITS = 2_000;

const NOT_RUN = "The call did not run: its tool is unknown, or its arguments are not valid.";
const FAILED = "The call failed, and may or may not have taken effect.";
const UNREADABLE = "The call ran, but its result could not be read.";

/** Checks the `tools` of a config. */
export function createToolbox<Run>(tools: Readonly<Record<string, Tool<Run>>>): Toolbox<Run> {
  requireObject(tools, "tools");
  const byName = new Map(Object.entries(tools));
  for (const [name, tool] of byName) requirePort(tool ?? null, `tools.${name}`, "run");

  function read(call: Omit<ToolRequest, "callId">): Arguments | Promise<Arguments> {
    const tool = byName.get(call.name);
    if (!tool) return { fault: { problem: "unknown_tool" } };
    const value = parseArguments(call.arguments);
    if (value === undefined) return { fault: { problem: "bad_arguments" } };
    return isSchema(tool.parameters) ? whenReady(tool.parameters["~standard"].validate(value), argumentsOf) : { value };
  }

  return {
    definitions: Array.from(byName, ([name, { description, parameters }]) => ({
      name,
      description,
      parameters: isSchema(parameters) ? jsonSchemaOf(parameters, `tools.${name}.parameters`) : parameters,
    })),
    readOnly: Array.from(byName.keys()).filter((name) => byName.get(name)?.readOnly === true),
    check: (call) => whenReady(read(call), ({ fault }) => fault),
    async run(call, run) {
      let resultIfThrown = NOT_RUN;
      try {
        // With no promise to wait for, the tool begins in the same tick as its confirmation.
        const reading = read(call);
        const { value, fault } = reading instanceof Promise ? await reading : reading;
        if (fault) return { result: NOT_RUN };
        resultIfThrown = FAILED;
        const output = await byName.get(call.name)?.run(value, run);
        resultIfThrown = UNREADABLE;
        return { result: textOf(output) };
      } catch (error) {
        return { result: resultIfThrown, failure: { error } };
      }
    },
  };
}

/** A call's arguments, or nothing if they are not JSON. Models write "" for a tool that takes none. */
export function parseArguments(json: string): unknown {
  return parseJson(json.trim() || "{}");
}

type Arguments = { value?: unknown; fault?: CallFault };

function whenReady<From, To>(value: From | Promise<From>, next: (value: From) => To): To | Promise<To> {
  return value instanceof Promise ? value.then(next) : next(value);
}

function isSchema(parameters: unknown): parameters is ToolSchema {
  // Zod's own `toJSONSchema` hides this key on the plain JSON Schema that it gives, which then checks arguments too.
  return "~standard" in Object(parameters);
}

function jsonSchemaOf({ "~standard": standard }: ToolSchema, field: string): Record<string, unknown> {
  const remedy = "use Zod 4.2 or later, or wrap the schema with its library's Standard JSON Schema converter";
  requireOption(typeof standard?.jsonSchema?.input === "function", field, `cannot give a JSON Schema: ${remedy}`);
  try {
    // Some providers refuse the `$schema` key.
    const { $schema: _, ...schema } = standard.jsonSchema.input({ target: "draft-07" });
    return schema;
  } catch (error) {
    const problem = `has no JSON Schema (${Object(error).message}): use only types that JSON has`;
    throw new FloorkeeperError("invalid_options", field, problem);
  }
}

function argumentsOf({ value, issues }: Validated): Arguments {
  if (!issues) return { value };
  const lines = issues.map(({ message, path = [] }) => {
    const place = Array.from(path, (step) => String(typeof step === "object" ? step.key : step)).join(".");
    return place ? `${place}: ${message}` : message;
  });
  return { fault: { problem: "bad_arguments", detail: lines.join("; ").slice(0, MAX_DETAIL_UNITS) } };
}

function textOf(output: unknown): string {
  const text = typeof output === "string" ? output : (JSON.stringify(output) ?? "");
  if (text.length <= MAX_TEXT) return text;
  throw new FloorkeeperError("limit_exceeded", "result", "is longer than 100,000 UTF-16 units: return less");
}
