import { useVoiceSession } from "floorkeeper/react";
import type { Action, SessionView, VoiceSession } from "floorkeeper/voice";
import { useState } from "react";
import type { VoiceStep } from "../inspector/rows.js";
import { Button, Composer, Problem, Status, Switch } from "../shared/controls.js";
import { Card } from "../shared/layout.js";
import { describeError, type Setup } from "../shared/server.js";
import { explainFaults } from "./faults.js";
import { turnsQuoting } from "./naive.js";
import { isAudible, isMicrophoneOn, type Rig, type Settings } from "./rig.js";
import { UTTERANCES } from "./script.js";
import { Transcript } from "./transcript.js";

const BROWSER_CAN_LISTEN = "SpeechRecognition" in window || "webkitSpeechRecognition" in window;

const TONES = {
  idle: "quiet",
  muted: "quiet",
  reconnected: "quiet",
  left: "quiet",
  listening: "person",
  thinking: "ai",
  speaking: "ai",
} as const;

const REMEDIES = [
  ["retry_model", "retryModel", "Retry the model"],
  ["retry_speech", "retrySpeech", "Try the audio again"],
  ["continue_reply", "continueReply", "Continue the reply"],
  ["show_text", "showText", "Show as text"],
] as const satisfies [Action, keyof VoiceSession, string][];

interface Props {
  rig: Rig;
  setup: Setup;
  settings: Settings;
  steps: readonly VoiceStep[];
  canPlayAloud: boolean;
  /** What a port threw, while the failure that it caused is still news. */
  problem: string | undefined;
  onRestart(): void;
}

export function Conversation(props: Props) {
  const { rig, setup, settings } = props;
  const { session } = rig;
  const { view } = useVoiceSession(session);
  const [isMuted, isOpen] = [view.actions.includes("unmute"), view.actions.includes("leave")];
  const [unsent, setUnsent] = useState<{ message: string; lastsWhile?: string }>();
  const voice = setup.speech ? `Voice: ${setup.speech.voice}` : "Browser voice";

  function send(text: string): boolean {
    try {
      const { rejected } = session.say(text);
      setUnsent(rejected && { message: view.status.text, lastsWhile: view.status.code });
      return !rejected;
    } catch (error) {
      setUnsent({ message: `The ${describeError(error)}.` });
      return false;
    }
  }

  return (
    <Card
      title="Conversation"
      aside={
        <>
          <span className="tag">{setup.model ? `Model: ${setup.model}` : "Scripted model"}</span>
          <span className="tag">{isAudible(settings) ? voice : "Scripted, silent speech"}</span>
        </>
      }
    >
      <Stage {...props} view={view} />
      <div className="row">
        <span className="note">Scripted speaker</span>
        {UTTERANCES.map((utterance) => (
          <Button key={utterance.text} kind="chip" enabled={isOpen && !isMuted} onClick={() => rig.utter(utterance)}>
            {utterance.text}
          </Button>
        ))}
      </div>
      <div className="row typing">
        <Composer label="Type to the assistant" onSend={send} />
        <Button kind="primary" enabled={view.actions.includes("interrupt")} onClick={session.interrupt}>
          Interrupt
        </Button>
        <Button enabled={isOpen} onClick={session.leave}>
          Leave
        </Button>
      </div>
      <Switches {...props} isMuted={isMuted} isOpen={isOpen} />
      <Problem>
        {unsent && (unsent.lastsWhile ?? view.status.code) === view.status.code
          ? `Not sent. ${unsent.message}`
          : undefined}
      </Problem>
    </Card>
  );
}

/** A mute hides the last reply's failure from the status, so the two are shown together. */
function describe({ status, failure }: SessionView) {
  if (status.code === "muted" && failure) return { tone: "alarm", text: `${failure.text} ${status.text}` } as const;
  return { tone: TONES[status.code as keyof typeof TONES] ?? "alarm", text: status.text } as const;
}

/** All that comes and goes during a turn shares one box of a fixed height, so that no control below it moves. */
function Stage({ rig, settings, steps, problem, onRestart, view }: Props & { view: SessionView }) {
  const { session } = rig;
  const { actions, status } = view;
  const { tone, text } = describe(view);
  const [quoting, setQuoting] = useState<string[]>([]);
  const turnStart = steps.findLastIndex(({ event, rejected }) => event.type === "USER_FINAL" && !rejected);
  const explanation = explainFaults(settings.faults, steps.slice(turnStart + 1), tone === "alarm");

  function forget(turnIds: string[]): void {
    const offered = [...quoting, ...turnIds.flatMap((turnId) => turnsQuoting(steps, turnId))];
    setQuoting([...new Set(offered)].filter((turnId) => !turnIds.includes(turnId)));
    for (const turnId of turnIds) session.forget(turnId);
  }

  return (
    <div className="stage">
      <Transcript view={view} onForget={(turnId) => forget([turnId])} />
      <div className="notes" aria-live="polite" tabIndex={-1}>
        {explanation && <p className="warning">{explanation}</p>}
        {quoting.length > 0 && (
          <p className="warning">
            {quoting.length === 1 ? "Another turn repeats" : `${quoting.length} other turns repeat`} the forgotten
            words.
            <Button kind="link" onClick={() => forget(quoting)}>
              {quoting.length === 1 ? "Forget it too" : "Forget them too"}
            </Button>
            <Button kind="link" onClick={() => setQuoting([])}>
              Keep
            </Button>
          </p>
        )}
      </div>
      <Problem>{problem}</Problem>
      <div className="row status-bar" tabIndex={-1}>
        <Status tone={tone}>{text}</Status>
        {REMEDIES.filter(([action]) => actions.includes(action)).map(([action, method, label]) => (
          <Button key={action} onClick={session[method]}>
            {label}
          </Button>
        ))}
        {actions.includes("start") && <Button onClick={rig.listenAgain}>Listen again</Button>}
        {status.code === "disconnected" && <Button onClick={session.start}>Reconnect</Button>}
        {status.code === "left" && <Button onClick={onRestart}>Start a new session</Button>}
      </div>
    </div>
  );
}

function Switches({
  rig,
  setup: { speech },
  settings,
  canPlayAloud,
  isMuted,
  isOpen,
}: Props & { isMuted: boolean; isOpen: boolean }) {
  const { session } = rig;
  const { isAloud, isStepping, microphone } = settings;
  return (
    <>
      <div className="row options">
        <Switch
          on={isMicrophoneOn(settings)}
          disabled={!isOpen || !(speech || BROWSER_CAN_LISTEN)}
          onChange={rig.setMicrophone}
        >
          Microphone
        </Switch>
        <Switch on={isMuted} disabled={!isOpen} onChange={(on) => (on ? session.mute() : session.unmute())}>
          Mute
        </Switch>
        <Switch on={isAloud} disabled={!canPlayAloud} onChange={(on) => rig.configure({ isAloud: on })}>
          Play aloud
        </Switch>
        <Switch on={isStepping} onChange={(on) => rig.configure({ isStepping: on })}>
          Stop the clock
        </Switch>
        <Button repeats enabled={isStepping} onClick={rig.stepOnce}>
          Next event
        </Button>
      </div>
      {microphone === "starting" && !isMuted && <p className="note">Starting the microphone…</p>}
      {microphone === "on" && (
        <p className="note">
          Use headphones.{" "}
          {speech
            ? `${speech.recognizer} transcribes on the demo’s server.`
            : "The browser may send your audio to its maker."}
        </p>
      )}
    </>
  );
}
