import { Fragment } from "react";
import type { VoiceStep } from "../inspector/log.js";
import { Card } from "../shared/card.js";

const STAGES = [
  ["recognition", "Recognition final"],
  ["modelFirstText", "Model, first text"],
  ["model", "Model, whole reply"],
  ["synthesis", "Synthesis startup"],
  ["playback", "Playback"],
  ["stop", "Interruption to stop"],
] as const;

export function Waterfall({ steps }: { steps: readonly VoiceStep[] }) {
  const turns = Object.values(steps.at(-1)?.state.turns ?? {});
  const turn = turns.sort((a, b) => a.seq - b.seq).findLast(({ latencies }) => latencies);
  const spans = STAGES.map(([name, label]) => {
    const ms = turn?.latencies?.[name];
    // The event that gave a stage its latency is the one that ended it.
    const end = turn && steps.find(({ state }) => state.turns[turn.id]?.latencies?.[name] === ms)?.event.at;
    return { label, span: ms === undefined || end === undefined ? undefined : { ms, start: end - ms, end } };
  });
  const from = Math.min(...spans.map(({ span }) => span?.start ?? Infinity));
  const to = Math.max(...spans.map(({ span }) => span?.end ?? -Infinity));
  const percent = (ms: number) => `${(99 * ms) / Math.max(1, to - from)}%`;

  return (
    <Card title="Latencies" aside={<span className="note">{turn ? `Turn ${turn.seq + 1}` : "No turn yet"}</span>}>
      <dl className="waterfall">
        {spans.map(({ label, span }) => (
          <Fragment key={label}>
            <dt>{label}</dt>
            <dd className="track">
              {span && (
                <div className="bar" style={{ marginLeft: percent(span.start - from), width: percent(span.ms) }} />
              )}
            </dd>
            <dd className="ms">{span ? `${Math.round(span.ms)} ms` : "–"}</dd>
          </Fragment>
        ))}
      </dl>
    </Card>
  );
}
