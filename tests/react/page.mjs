// Runs in the browser, for hooks.test.mjs.
import { createCall } from "floorkeeper/call";
import * as dm from "floorkeeper/dm";
import { createScriptedVoice, createVirtualClock } from "floorkeeper/testing";
import { createVoiceSession } from "floorkeeper/voice";
import { act, createElement as h, StrictMode } from "react";
import { createRoot, hydrateRoot } from "react-dom/client";
import { Caller, Chat, Desk, Voice } from "./app.mjs";

const container = document.getElementById("root");
const clock = createVirtualClock();
const scripts = [];
let root;

function create() {
  const script = createScriptedVoice({ clock });
  scripts.push(script);
  const session = createVoiceSession({ ...script.ports, clock });
  session.start();
  return session;
}

function callIn(chat) {
  const script = createScriptedVoice({ clock });
  scripts.push(script);
  const { recognition, speech } = script.ports;
  return createCall({ chat, recognition, speech, clock });
}

async function shown(change) {
  await act(async () => change());
  return container.textContent;
}

const strict = (component, props) => h(StrictMode, null, component && h(component, props));

Object.assign(globalThis, {
  IS_REACT_ACT_ENVIRONMENT: true,
  Caller,
  Chat,
  Desk,
  Voice,
  dm,
  clock,
  create,
  callIn,
  shown,
  microphones: () => scripts.map((script) => script.isListening()),
  click: () => shown(() => container.querySelector("button").click()),
  render: (component, props) =>
    shown(() => {
      root ??= createRoot(container);
      root.render(strict(component, props));
    }),
  hydrate: (component, props) => shown(() => hydrateRoot(container, strict(component, props))),
});
