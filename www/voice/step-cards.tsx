// The two cards that are worked out from the session's steps: both histories, and the latencies.
import type { VoiceSession } from "floorkeeper/voice";
import { Fragment } from "react";
import type { VoiceStep } from "../inspector/rows.js";
import { Card, Scroller } from "../shared/layout.js";
import { naiveTranscript } from "./naive.js";

export function Comparison({ session, steps }: { session: VoiceSession; steps: readonly VoiceStep[] }) {
  return (
    <Card
      title="What the model is told next"
      aside={
        <span className="note">
          <del>Struck out</del> is not part of the conversation
        </span>
      }
    >
      <div className="compare">
        <h3>A naive app’s transcript</h3>
        <Scroller label="Naive transcript" className="naive">
          {naiveTranscript(steps).map(({ key, role, text, kept }) => (
            <p key={key}>
              <span className="role">{role}</span>
              {text.slice(0, kept)}
              {kept < text.length && <del>{text.slice(kept)}</del>}
            </p>
          ))}
        </Scroller>
        <h3>floorkeeper’s context</h3>
        <Scroller label="Committed context" className="committed">
          {session.context({ system: false }).map(({ role, content }, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: a context's messages have no ids
            <p key={index}>
              <span className="role">{role}</span>
              {content}
            </p>
          ))}
        </Scroller>
      </div>
    </Card>
  );
}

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
