import type { Step } from "floorkeeper/dm";
import { useEffect, useMemo, useState } from "react";
import { Button, FileButton, Problem, Switch } from "../shared/controls.js";
import { Card } from "../shared/layout.js";
import { Diagram } from "./diagram.js";
import { DM, VOICE } from "./diagrams.js";
import { COLUMNS, type Rows, rowsOfAudit } from "./rows.js";
import { pageOf, Timeline } from "./timeline.js";
import { useLogFile } from "./use-log-file.js";

/** Shows a DM's audit trail, as the server stored it. */
export function AuditInspector({ audit }: { audit: readonly Step[] | undefined }) {
  return <Inspector live={useMemo(() => rowsOfAudit(audit ?? []), [audit])} />;
}

interface Props {
  live: Rows;
  /** The live events as a redacted log. An audit trail gives none, as it leaves out the pieces of a streamed reply. */
  toFile?(): string;
}

/** The state diagram and the timeline, of the live log or of one opened from a file. */
export function Inspector({ live, toFile }: Props) {
  const [file, setFile] = useState<File>();
  const [cursors, setCursors] = useState<{ live?: number; file?: number }>({});
  const [onlyRejected, setOnlyRejected] = useState(false);
  const logFile = useLogFile(file);
  const opened = logFile?.stage === "open" ? logFile : undefined;
  const cursor = opened ? (cursors.file ?? 0) : cursors.live;
  const setCursor = (index: number | undefined) => setCursors({ [opened ? "file" : "live"]: index });

  const { reducer, length, rejected, litAtStart } = opened?.outline ?? live.outline;
  const all = useMemo(() => Array.from({ length }, (_, index) => index), [length]);
  const indexes = onlyRejected ? rejected : all;
  const position = cursor ?? length - 1;
  const [previous, next] = [indexes.findLast((index) => index < position), indexes.find((index) => index > position)];
  const rowOf = (index: number) => (opened ? opened.rows.get(index) : live.rowAt(index));
  const row = rowOf(position);
  // The worker is quickest when it reads forward, so the page of rows is asked for before the chosen one.
  useEffect(() => opened?.load([...pageOf(indexes, cursor).shown, position]));

  /** Opens a file, or with none goes back to the live log. */
  function show(chosen?: File): void {
    setFile(chosen);
    setCursors({});
  }

  return (
    <div className="inspector">
      <Card title={reducer === "voice" ? "Phase of the newest turn" : "Who may reply"}>
        <Diagram layout={reducer === "voice" ? VOICE : DM} lit={length === 0 ? litAtStart : row?.lit} />
      </Card>
      <Card
        title="Timeline"
        aside={
          <div className="row">
            <span className="note">
              {opened && `${file?.name}: `}
              {length - rejected.length} accepted, {rejected.length} rejected
            </span>
            <Switch on={onlyRejected} onChange={setOnlyRejected}>
              Only rejected
            </Switch>
            {toFile && (
              <Button
                enabled={!opened && length > 0}
                onClick={() => download(`floorkeeper-${reducer}.jsonl`, toFile())}
              >
                Save log
              </Button>
            )}
            <FileButton onPick={show}>Open log</FileButton>
          </div>
        }
      >
        <Problem>
          {logFile?.stage === "refused" ? `Could not open ${file?.name}: ${logFile.problem}` : undefined}
        </Problem>
        {logFile?.stage === "replaying" && (
          <label className="row note">
            Replaying {file?.name}… <progress />
          </label>
        )}
        {opened && (
          <p className="note">
            This is a replay under today’s rules. An older log may differ where a rule was corrected.
          </p>
        )}
        {indexes.length > 0 ? (
          <Timeline columns={COLUMNS[reducer]} rowAt={rowOf} indexes={indexes} cursor={cursor} onChoose={setCursor} />
        ) : (
          <p className="events empty">{length > 0 ? "No rejected events." : "No events to show yet."}</p>
        )}
        <div className="row">
          <Button repeats enabled={previous !== undefined} onClick={() => setCursor(previous)}>
            Previous
          </Button>
          <input
            type="range"
            aria-label="Step"
            aria-valuetext={`${position + 1} of ${length}`}
            min={0}
            max={Math.max(0, length - 1)}
            value={Math.max(0, position)}
            onChange={({ target }) => setCursor(target.valueAsNumber)}
          />
          <Button repeats enabled={next !== undefined} onClick={() => setCursor(next)}>
            Next
          </Button>
          <Button enabled={cursor !== undefined || file !== undefined} onClick={() => show()}>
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
