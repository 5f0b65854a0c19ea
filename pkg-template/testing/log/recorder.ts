import type { WasmCall } from "../../core/binding.js";
import { FloorkeeperError } from "../../core/error.js";
import type { Recorder } from "../../core/record.js";
import type { Engine } from "../../core/store.js";
import type { State } from "../../dm/types.js";
import type * as VoiceGlue from "../../generated/voice.js";
import { LOG_FORMAT } from "./format.js";
import { dmRedactor } from "./redact-dm.js";
import { voiceRedactor } from "./redact-voice.js";
import type { Fields, Outcome, Redactor } from "./redactor.js";

export interface RecorderOptions {
  /** Replaces every text by a stand-in that replays the same. Default `true`. */
  redact?: boolean;
  /** Receives each line, with its newline. The recorder then keeps none itself. */
  write?(line: string): void;
}

const VERBATIM: Redactor<unknown> = { state: (state) => state, event: (event) => event };

/** Records one session or conversation: pass it as `record`, and give its `text()` to `replay`. */
export function createRecorder({ redact = true, write }: RecorderOptions = {}): Recorder {
  const lines: string[] = [];
  let isAttached = false;

  function log(entry: object): void {
    const line = `${JSON.stringify(entry)}\n`;
    try {
      if (write) write(line);
      else lines.push(line);
    } catch (error) {
      // The event has applied, so its effects must still be performed.
      console.error("floorkeeper: the recorder's write threw", error);
    }
  }

  return {
    text: () => lines.join(""),
    attach(reducer, target, callWasm) {
      if (isAttached) throw new FloorkeeperError("invalid_options", "record", "is already recording; make another");
      isAttached = true;
      const engine = target as Engine<unknown, Outcome, unknown, unknown>;
      const redacted = redact !== false;
      const { store } = target as { store: VoiceGlue.VoiceStore };
      const own =
        reducer === "dm"
          ? dmRedactor(engine.snapshot as () => State)
          : voiceRedactor(callWasm as WasmCall<typeof VoiceGlue>, store);
      const redactor: Redactor<unknown> = redacted ? own : VERBATIM;
      log({ format: LOG_FORMAT, reducer, redacted, state: redactor.state(engine.snapshot()) });

      const { dispatch } = engine;
      engine.dispatch = (event, now) => {
        const fields: Fields = {};
        const applied = dispatch(noting(event, fields), now);
        log(redactor.event({ ...fields, at: fields.at ?? now }, applied));
        return applied;
      };
    },
  };
}

/** Copies into `fields` just what the reducer reads, at any depth. Unknown fields may hold anything. */
function noting(value: unknown, fields: Fields): unknown {
  if (!isObject(value)) return value;
  return new Proxy(emptyLike(value), {
    get(_, key: string) {
      const inner = value[key];
      fields[key] = isObject(inner) ? (fields[key] ?? emptyLike(inner)) : inner;
      return noting(inner, fields[key] as Fields);
    },
  });
}

const isObject = (value: unknown): value is Fields => typeof value === "object" && value !== null;
const emptyLike = (value: object): object => (Array.isArray(value) ? [] : {});
