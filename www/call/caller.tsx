// The customer's side: one conversation, which they can type in or talk in.
import { createSynthesizer, createTranscriber } from "floorkeeper/adapters/openai-compatible";
import * as webSpeech from "floorkeeper/adapters/web-speech";
import { createAudioSpeech } from "floorkeeper/audio";
import { type Call, createCall } from "floorkeeper/call";
import { connect, type UserAction } from "floorkeeper/dm";
import { createListener } from "floorkeeper/listen";
import { type Bound, useCall } from "floorkeeper/react";
import { createScriptedVoice } from "floorkeeper/testing";
import { useState } from "react";
import { Pane, Writer } from "../dm/chats.js";
import { Transcript } from "../dm/transcript.js";
import { type Party, serverFor, useParty } from "../dm/use-party.js";
import { Button, Switch } from "../shared/controls.js";
import { ENDPOINT, type Setup } from "../shared/server.js";
import { useBrowserVoices } from "../voice/speech.js";

const SAMPLES = [
  "Where is my order?",
  "Cancel my order",
  "I was charged twice",
  "I want a refund",
  "¿Dónde está mi pedido?",
];
const ANSWERS = ["Yes", "No"];

/** Any other words are an ordinary message, and the call that waits never runs. */
function confirmBySpeech(text: string) {
  if (/^(yes|yeah|sure)(,? please)?\W*$/i.test(text.trim())) return "confirm";
  return /^no(,? thanks)?\W*$/i.test(text.trim()) ? "decline" : undefined;
}

/** The caller's chat, on a link that the page can cut, and a scripted stand-in for their mouth and ears. */
function createDevice(conversationId: string) {
  let link = new AbortController();
  const chat = connect({
    ...serverFor("user"),
    conversationId,
    fetch: (url, init) => fetch(url, { ...init, signal: AbortSignal.any([link.signal, init.signal ?? link.signal]) }),
  });
  function cutLink(isCut: boolean): void {
    if (isCut) {
      link.abort(new Error("the link is cut"));
    } else {
      link = new AbortController();
      chat.reconnect();
    }
  }
  return { chat, openChat: () => chat, cutLink, scripted: createScriptedVoice() };
}

type Device = ReturnType<typeof createDevice>;

function portsOf({ speech }: Setup, { scripted }: Device, hasBrowserVoices: boolean) {
  if (speech) {
    return {
      recognition: createListener({ transcribe: createTranscriber(ENDPOINT) }),
      speech: createAudioSpeech({ synthesize: createSynthesizer(ENDPOINT) }),
    };
  }
  const { ports } = scripted;
  return { recognition: ports.recognition, speech: hasBrowserVoices ? webSpeech.createSpeech() : ports.speech };
}

export function Caller({
  setup,
  conversationId,
  ownWindow,
}: {
  setup: Setup;
  conversationId: string;
  ownWindow?: string;
}) {
  const [device] = useState(() => createDevice(conversationId));
  const party = useParty(conversationId, device.openChat);
  const hasBrowserVoices = useBrowserVoices() && !setup.speech;
  const call = useCall(
    () => createCall({ chat: device.chat, ...portsOf(setup, device, hasBrowserVoices), confirmBySpeech }),
    [hasBrowserVoices],
  );
  if (!party || !call) return null;
  const { actions, confirmations } = party.view;
  const canSend = actions.user.includes("send");
  const isScriptedCall = call.view.active && !setup.speech;
  const ports = setup.speech
    ? `${setup.speech.recognizer}, ${setup.speech.voice}`
    : `Scripted speaker, ${hasBrowserVoices ? "browser voice" : "silent voice"}`;

  return (
    <Pane title="Caller" tag={ports} ownWindow={ownWindow} className="caller">
      <Transcript party={party} label="Caller" speaking={call.view} />
      <Confirmations party={party} />
      <CallBar call={call} party={party} onCutLink={device.cutLink} />
      <Actions party={party} />
      <div className="row samples">
        <span className="note">{isScriptedCall ? "Say" : "Send"}</span>
        {(isScriptedCall && confirmations.length > 0 ? ANSWERS : SAMPLES).map((text) => (
          <Button
            key={text}
            kind="chip"
            enabled={isScriptedCall ? call.view.actions.includes("mute") : canSend}
            onClick={() => (isScriptedCall ? device.scripted.speak(text) : party.send(text))}
          >
            {text}
          </Button>
        ))}
      </div>
      <Writer party={party} label="Message" keptAs="user" enabled={canSend} send={party.send} />
    </Pane>
  );
}

function Confirmations({ party }: { party: Party }) {
  return party.view.confirmations.map(({ callId, name, arguments: given }) => (
    <fieldset key={callId} aria-label="Confirmation" className="warning row">
      <span className="question">
        The AI wants to run <code>{`${name} ${given}`}</code>
      </span>
      <Button kind="primary" onClick={() => party.act(party.confirmTool(callId))}>
        Confirm
      </Button>
      <Button onClick={() => party.act(party.declineTool(callId))}>Decline</Button>
    </fieldset>
  ));
}

function CallBar({ call, party, onCutLink }: { call: Bound<Call>; party: Party; onCutLink(isCut: boolean): void }) {
  const { active, actions, status } = call.view;
  const [isCut, setCut] = useState(false);
  const needsConsent = party.view.actions.user.includes("opt_in");

  function start(): void {
    // Starting a call gives no consent, so the button that names the AI gives it too.
    if (needsConsent) party.act(party.optIn());
    call.start();
  }

  function cut(on: boolean): void {
    setCut(on);
    onCutLink(on);
  }

  return (
    <div className={`row call-bar ${active ? "active" : ""}`} tabIndex={-1}>
      <Button kind="primary" onClick={active ? call.stop : start}>
        {active ? "Hang up" : needsConsent ? "Call the AI" : "Start a call"}
      </Button>
      <output aria-label="Call">{status.text}</output>
      {active && actions.includes("start") && <Button onClick={call.start}>Listen again</Button>}
      <Switch on={actions.includes("unmute")} disabled={!active} onChange={(on) => (on ? call.mute() : call.unmute())}>
        Mute
      </Switch>
      <Switch on={isCut} onChange={cut}>
        Cut the link
      </Switch>
    </div>
  );
}

function Actions({ party }: { party: Party }) {
  const { view, act } = party;
  const can = (action: UserAction) => view.actions.user.includes(action);
  return (
    <div className="row actions">
      <Button
        enabled={can("opt_in") || can("opt_out")}
        onClick={() => act(can("opt_in") ? party.optIn() : party.optOut())}
      >
        {view.responder.type === "ai" ? "Turn the AI off" : "Let the AI answer"}
      </Button>
      <Button enabled={can("request_human")} onClick={() => act(party.requestHuman())}>
        Ask for a person
      </Button>
      <Button
        enabled={can("cancel_reply") || can("cancel_request")}
        onClick={() => act(can("cancel_reply") ? party.cancelReply() : party.cancelRequest())}
      >
        Cancel
      </Button>
      {can("reopen") && <Button onClick={() => act(party.reopen())}>Reopen</Button>}
    </div>
  );
}
