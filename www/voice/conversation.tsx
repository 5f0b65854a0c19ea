import { useVoiceSession } from "floorkeeper/react";
import type { SessionView } from "floorkeeper/voice";
import { Fragment } from "react";
import { Card } from "../shared/card.js";
import { Button, Composer, Problem, Status, Switch } from "../shared/controls.js";
import { Scroller } from "../shared/scroller.js";
import type { Rig, Settings } from "./rig.js";
import { UTTERANCES } from "./script.js";

const CAN_LISTEN = "SpeechRecognition" in window || "webkitSpeechRecognition" in window;
const TONES = {
  idle: "quiet",
  muted: "quiet",
  reconnected: "quiet",
  listening: "person",
  thinking: "ai",
  speaking: "ai",
} as const;

interface Props {
  rig: Rig;
  settings: Settings;
  hasVoices: boolean;
  model: string | undefined;
  problem: string | undefined;
}

export function Conversation({ rig, settings, hasVoices, model, problem }: Props) {
  const { view, ...session } = useVoiceSession(rig.session);
  const { status, actions } = view;
  const { isAloud, isStepping, hasMicrophone } = settings;
  const isMuted = actions.includes("unmute");

  return (
    <Card
      title="Conversation"
      className="pane"
      aside={
        <>
          <span className="tag">{model ? `Model: ${model}` : "Scripted model"}</span>
          <span className="tag">{isAloud && !isStepping ? "Browser voice" : "Scripted, silent speech"}</span>
        </>
      }
    >
      <Transcript view={view} />
      <Problem>{problem}</Problem>
      <div className="row">
        <Button kind="primary" enabled={actions.includes("interrupt")} onClick={session.interrupt}>
          Interrupt
        </Button>
        <Status tone={TONES[status.code as keyof typeof TONES] ?? "alarm"}>{status.text}</Status>
        {actions.includes("retry_model") && <Button onClick={session.retryModel}>Retry the model</Button>}
        {actions.includes("retry_speech") && <Button onClick={session.retrySpeech}>Try the audio again</Button>}
        {actions.includes("show_text") && <Button onClick={session.showText}>Show as text</Button>}
        {status.code === "disconnected" && <Button onClick={session.start}>Reconnect</Button>}
      </div>
      <div className="row">
        <span className="note">Scripted speaker</span>
        {UTTERANCES.map((utterance) => (
          <Button key={utterance.text} kind="chip" enabled={!isMuted} onClick={() => rig.utter(utterance)}>
            {utterance.text}
          </Button>
        ))}
      </div>
      <Composer label="Type to the assistant" enabled onSend={(text) => !session.say(text).rejected} />
      <div className="row options">
        <Switch on={hasMicrophone} disabled={!CAN_LISTEN} onChange={(on) => rig.configure({ hasMicrophone: on })}>
          Microphone
        </Switch>
        <Switch on={isMuted} onChange={(on) => (on ? session.mute() : session.unmute())}>
          Mute
        </Switch>
        <Switch on={isAloud} disabled={!hasVoices} onChange={(on) => rig.configure({ isAloud: on })}>
          Play aloud
        </Switch>
        <Switch on={isStepping} onChange={(on) => rig.configure({ isStepping: on })}>
          Stop the clock
        </Switch>
        <Button enabled={isStepping} onClick={rig.stepOnce}>
          Next event
        </Button>
      </div>
      {hasMicrophone && <p className="note">Use headphones. The browser may send your audio to its maker.</p>}
    </Card>
  );
}

function Transcript({ view: { transcript, draft, turnId, partial } }: { view: SessionView }) {
  return (
    <Scroller label="Transcript" className="messages">
      {transcript.length === 0 && <p className="empty">The words of a reply light up as they are heard.</p>}
      {transcript.map(({ id, phase, userText, assistantText, deliveredVia }) => (
        <Fragment key={id}>
          {userText && <Bubble kind="own" author="You" text={userText} />}
          {id === turnId && draft?.text && (phase === "thinking" || phase === "speaking") ? (
            <div className="message ai">
              <span className="author">Assistant</span>
              <p>
                <span className="heard">{draft.text.slice(0, draft.heard)}</span>
                <span className="unheard">{draft.text.slice(draft.heard)}</span>
              </p>
            </div>
          ) : (
            assistantText && (
              <Bubble kind="ai" author={`Assistant${DELIVERIES[deliveredVia ?? "cut"]}`} text={assistantText} />
            )
          )}
        </Fragment>
      ))}
      {partial && <Bubble kind="own partial" author="You, not final yet" text={partial} />}
    </Scroller>
  );
}

const DELIVERIES = { audio: "", text: ", shown as text", cut: ", cut off" };

function Bubble({ kind, author, text }: { kind: string; author: string; text: string }) {
  return (
    <div className={`message ${kind}`}>
      <span className="author">{author}</span>
      <p>{text}</p>
    </div>
  );
}
