import { useEffect, useState } from "react";
import type { Answer } from "./replay-worker.js";
import type { Outline, Row } from "./rows.js";

export type LogFile =
  | { stage: "replaying" }
  | { stage: "refused"; problem: string }
  | {
      stage: "open";
      outline: Outline;
      rows: ReadonlyMap<number, Row | undefined>;
      /** Asks for those of these rows that are missing, unless an answer is on its way. */
      load(indexes: number[]): void;
    };

/** Replays a file in a worker, which lives until another file or none is given. */
export function useLogFile(file: File | undefined): LogFile | undefined {
  const [answered, setAnswered] = useState<{ file: File; log: LogFile }>();

  const [script, setScript] = useState<string>();
  // The script is fetched with the page, so that a log opens even after the server has stopped.
  useEffect(() => {
    void fetch("/replay-worker.js")
      .then(async (response) => URL.createObjectURL(await response.blob()))
      .catch(() => "/replay-worker.js")
      .then(setScript);
  }, []);

  useEffect(() => {
    if (!file || !script) return;
    const worker = new Worker(script, { type: "module" });
    const rows = new Map<number, Row | undefined>();
    let outline: Outline;
    let isAsked = false;

    function load(indexes: number[]): void {
      const missing = indexes.filter((index) => !rows.has(index));
      if (isAsked || missing.length === 0) return;
      isAsked = true;
      worker.postMessage(missing);
    }

    const refuse = (problem: string) => setAnswered({ file, log: { stage: "refused", problem } });
    worker.onerror = () => refuse("the replay stopped. Reload the page, and try again");
    worker.onmessage = ({ data }: MessageEvent<Answer>) => {
      isAsked = false;
      if ("problem" in data) return refuse(data.problem);
      if ("outline" in data) outline = data.outline;
      else for (const [index, row] of data.rows) rows.set(index, row);
      setAnswered({ file, log: { stage: "open", outline, rows, load } });
    };
    worker.postMessage(file);
    return () => worker.terminate();
  }, [file, script]);

  return file && (answered?.file === file ? answered.log : { stage: "replaying" });
}
