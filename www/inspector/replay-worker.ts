// Replays a log file off the page's thread, since a long one takes many seconds.
import { replay } from "floorkeeper/testing";
import { type Outline, type Row, type Rows, rowsOfLog } from "./rows.js";

/** The file comes first, and then the indexes of the rows to show. */
export type Request = File | number[];
export type Answer = { outline: Outline } | { rows: [index: number, row: Row | undefined][] } | { problem: string };

const MAX_LOG_MB = 200;
/** After this long, the rows so far are sent. The reader may have moved on. */
const BATCH_MS = 200;
/** The timeline shows these ids as text. The reducer ignores one that an event's type lacks, so it may be anything. */
const SHOWN_IDS = ["turnId", "requestId", "agentId"];

let opened: Rows;

async function open(file: File): Promise<Answer> {
  if (file.size > MAX_LOG_MB * 1e6) return { problem: `it is over ${MAX_LOG_MB} MB` };
  const log = replay(await file.text());
  for (const { line, event } of log.steps) {
    const field = SHOWN_IDS.find((name) => typeof (Object(event)[name] ?? "") !== "string");
    if (field) return { problem: `line ${line} is refused: ${field} must be a string` };
  }
  opened = rowsOfLog(log);
  return { outline: opened.outline };
}

function describe(indexes: number[]): Answer {
  const [rows, endsAt] = [new Map<number, Row | undefined>(), performance.now() + BATCH_MS];
  for (const index of indexes) {
    rows.set(index, opened.rowAt(index));
    if (performance.now() > endsAt) break;
  }
  return { rows: [...rows] };
}

addEventListener("message", async ({ data }: MessageEvent<Request>) => {
  try {
    postMessage(Array.isArray(data) ? describe(data) : await open(data));
  } catch (error) {
    postMessage({ problem: (error as Error).message });
  }
});
