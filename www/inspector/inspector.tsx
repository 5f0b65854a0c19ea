import { type Replay, replay } from "floorkeeper/testing";
import { useMemo, useState } from "react";
import { Card } from "../shared/card.js";
import { Button, describeError, Problem, Switch } from "../shared/controls.js";
import { Diagram } from "./diagram.js";
import { DM, VOICE } from "./diagrams.js";
import { cachedRow, Timeline } from "./timeline.js";

const MAX_LOG_MB = 200;

interface Props {
  live: Replay;
  /** The live log as a file's text, redacted. */
  toFile(): string;
}

/** The state diagram and the timeline, of the live log or of one opened from a file. */
export function Inspector({ live, toFile }: Props) {
  const [opened, setOpened] = useState<{ name: string; log: Replay }>();
  const [cursor, setCursor] = useState<number>();
  const [onlyRejected, setOnlyRejected] = useState(false);
  const [problem, setProblem] = useState<string>();

  const log = opened?.log ?? live;
  const all = useMemo(() => log.steps.map((_, index) => index), [log]);
  const rejected = useMemo(() => all.filter((index) => log.steps[index]?.rejected), [all, log]);
  const indexes = onlyRejected ? rejected : all;
  const position = cursor ?? all.length - 1;
  const [previous, next] = [indexes.findLast((index) => index < position), indexes.find((index) => index > position)];
  const row = cachedRow(log, position);

  async function open(file: File) {
    try {
      if (file.size > MAX_LOG_MB * 1e6) throw new Error(`it is over ${MAX_LOG_MB} MB`);
      setOpened({ name: file.name, log: replay(await file.text()) });
      setCursor(0);
      setProblem(undefined);
    } catch (error) {
      setProblem(`Could not open ${file.name}: ${describeError(error)}`);
    }
  }

  function backToLive() {
    setOpened(undefined);
    setCursor(undefined);
  }

  return (
    <div className="inspector">
      <Card title={log.reducer === "voice" ? "Phase of the newest turn" : "Who may reply"}>
        {log.reducer === "voice" ? (
          <Diagram layout={VOICE} lit={row?.lit} />
        ) : (
          <Diagram layout={DM} lit={row?.lit ?? "consent_required"} />
        )}
      </Card>
      <Card
        title="Timeline"
        aside={
          <div className="row">
            <span className="note">
              {opened && `${opened.name}: `}
              {all.length - rejected.length} accepted, {rejected.length} rejected
            </span>
            <Switch on={onlyRejected} onChange={setOnlyRejected}>
              Only rejected
            </Switch>
            <Button enabled={!opened} onClick={() => download(`floorkeeper-${live.reducer}.jsonl`, toFile())}>
              Save log
            </Button>
            <label className="button">
              Open log
              <input
                type="file"
                className="unseen"
                onChange={({ target }) => {
                  if (target.files?.[0]) void open(target.files[0]);
                  // Choosing the same file again, once it is mended, must also count as a change.
                  target.value = "";
                }}
              />
            </label>
          </div>
        }
      >
        <Problem>{problem}</Problem>
        <Timeline log={log} indexes={indexes} cursor={cursor} onChoose={setCursor} />
        <div className="row">
          <Button enabled={previous !== undefined} onClick={() => setCursor(previous)}>
            Previous
          </Button>
          <input
            type="range"
            aria-label="Step"
            aria-valuetext={`${position + 1} of ${all.length}`}
            min={0}
            max={Math.max(0, all.length - 1)}
            value={Math.max(0, position)}
            onChange={({ target }) => setCursor(target.valueAsNumber)}
          />
          <Button enabled={next !== undefined} onClick={() => setCursor(next)}>
            Next
          </Button>
          <Button enabled={cursor !== undefined} onClick={backToLive}>
            Back to live
          </Button>
        </div>
        <p className="unseen" aria-live="polite">
          {cursor !== undefined && row && `${row.event}, ${row.rejection?.reason ?? "accepted"}, ${row.lit}`}
        </p>
      </Card>
    </div>
  );
}

function download(name: string, text: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/jsonl" }));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}
