import type { Message, Step } from "floorkeeper/dm";
import { useState } from "react";
import { AuditInspector } from "../inspector/inspector.js";
import { Problem, Status } from "../shared/controls.js";
import { Card, Intro } from "../shared/layout.js";
import { askServer, describeError, type Setup } from "../shared/server.js";

const DRILLS = [
  ["late-draft", "Late draft", "The model answers after a person has joined."],
  ["mid-sentence", "Mid-sentence", "An agent takes over while the reply streams."],
  ["two-claims", "Two claims", "Two agents claim at the same moment."],
  ["moderation-down", "Moderation down", "The moderation service fails on a draft."],
  ["unknown-delivery", "Unknown delivery", "The chat service takes a reply, but its answer is lost."],
  ["release", "Release", "The agent leaves, and the user writes again."],
  ["restart", "Restart", "The authority stops in mid-draft, and another takes over."],
] as const;

/** What the server saw: the drill's audit trail, and the messages that it left. */
interface Result {
  audit: Step[];
  /** How many steps there were when the authority was replaced. */
  restartedAfter?: number;
  messages: Message[];
}

export function DrillsPage({ setup }: { setup: Setup }) {
  const [run, setRun] = useState<{ title: string; result?: Result; problem?: string }>();

  async function start(name: string, title: string) {
    const started = { title };
    const finish = (outcome: object) => setRun((now) => (now === started ? { title, ...outcome } : now));
    setRun(started);
    try {
      const response = await askServer(`/api/drills/${name}`, { method: "POST" });
      finish({ result: await response.json() });
    } catch (error) {
      finish({ problem: `The drill failed: ${describeError(error)}` });
    }
  }

  const { title, result, problem } = run ?? {};
  return (
    <>
      <Intro
        title="Seven ways a handoff goes wrong"
        lead={`Each drill runs on the demo’s server against ${setup.database}, with scripted services. The timeline shows every step.`}
      />
      <div className="drills">
        {DRILLS.map(([name, label, summary]) => (
          <button key={name} type="button" aria-pressed={label === title} onClick={() => start(name, label)}>
            <b>{label}</b>
            <small>{summary}</small>
          </button>
        ))}
      </div>
      <Problem>{problem}</Problem>
      <Card
        title="What the user’s chat holds"
        aside={
          <Status tone={result ? "person" : "quiet"}>
            {!title || problem ? "Pick a drill." : `${title}: ${result ? "finished" : "running…"}`}
          </Status>
        }
      >
        <div className="row">
          {result?.messages.map(({ messageId, author, text, cut }) => (
            <div key={messageId} className={`message ${author}`}>
              {author !== "system" && <span className="author">{cut ? "AI, cut off" : AUTHORS[author]}</span>}
              <p>{text}</p>
            </div>
          ))}
        </div>
        {result?.restartedAfter && (
          <p className="note">
            After step {result.restartedAfter} the authority was closed. A new one found its unfinished draft in the
            database, and asked the model again.
          </p>
        )}
      </Card>
      <AuditInspector key={result?.audit[0]?.event.at} audit={result?.audit} />
    </>
  );
}

const AUTHORS: Record<string, string> = { user: "User", ai: "AI", human: "Person" };
