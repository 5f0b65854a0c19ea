import { createSynthesizer, createTranscriber } from "floorkeeper/adapters/openai-compatible";
import { createAudioSpeech } from "floorkeeper/audio";
import { createCall } from "floorkeeper/call";
import { connect } from "floorkeeper/dm";
import { createListener } from "floorkeeper/listen";

const role = location.search === "?agent" ? "agent" : "user";
const chat = connect({ url: "/dm", conversationId: "first", headers: { "x-role": role } });
const call = createCall({
  chat,
  recognition: createListener({ transcribe: createTranscriber({ baseUrl: "/api" }) }),
  speech: createAudioSpeech({ synthesize: createSynthesizer({ baseUrl: "/api" }) }),
  confirmBySpeech: (text) => (/^yes( please)?\W*$/i.test(text.replace(",", "")) ? "confirm" : undefined),
});

const find = <Found extends Element>(selector: string) => document.querySelector(selector) as Found;
const make = (tag: string, textContent: string, onclick?: () => unknown) =>
  Object.assign(document.createElement(tag), { textContent, onclick });
const waitingCall = () => chat.getView().confirmations[0]?.callId ?? "";
const buttons: Record<string, HTMLElement> = {
  start: make("button", "Talk", call.start),
  stop: make("button", "Hang up", call.stop),
  opt_in: make("button", "Let the AI answer", chat.optIn),
  confirm_tool: make("button", "Confirm", () => chat.confirmTool(waitingCall())),
  decline_tool: make("button", "Decline", () => chat.declineTool(waitingCall())),
  request_human: make("button", "Ask for a person", chat.requestHuman),
  take_over: make("button", "Take over", chat.takeOver),
  claim: make("button", "Claim", chat.claim),
  release: make("button", "Release", chat.release),
};

function show() {
  const { status, actions, messages, confirmations, unsent } = chat.getView();
  const offered = role === "user" ? [...call.getView().actions, ...actions.user] : actions.agent;
  for (const [action, button] of Object.entries(buttons)) button.hidden = !offered.some((name) => name === action);
  find("output").textContent = `${status.text} ${role === "user" ? call.getView().status.text : ""}`;
  find("ol").replaceChildren(
    ...messages.map(({ author, text, call }) =>
      make("li", `${author}: ${call ? `${call.name}, ${call.status}` : text}`),
    ),
    ...confirmations.map(({ name }) => make("li", `The AI wants to run: ${name}`)),
    ...unsent.map(({ text, cause }) => make("li", `Not sent: ${text} (${cause.message})`)),
  );
}
find("menu").append(...Object.values(buttons));
for (const source of [chat, call]) source.subscribe(show);
show();

find<HTMLFormElement>("form").onsubmit = (event) => {
  event.preventDefault();
  (role === "agent" ? chat.reply : chat.send)(find<HTMLInputElement>("input").value);
  find<HTMLFormElement>("form").reset();
};
