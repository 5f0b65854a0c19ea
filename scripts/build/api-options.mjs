// The page of options, from the doc comments of the published configs.
import { Node } from "ts-morph";
import { page, table } from "./markdown.mjs";

/** Each section's title, entry point, type and first sentence, and a type whose fields an earlier section has told. */
const SECTIONS = [
  ["A voice session", "voice", "VoiceSessionConfig", "What `createVoiceSession` takes."],
  ["Voice options", "voice", "Options", "The `options` of a voice session or a call."],
  ["Voice context", "voice", "ContextOptions", "The `context` of a voice session."],
  ["Speculation", "voice", "Speculation", "The `speculation` of a voice session."],
  ["The listener", "listen", "ListenerConfig", "What `createListener` takes."],
  ["vad-web", "adapters/vad-web", "RecognitionConfig", "What its `createRecognition` takes."],
  ["Audio speech", "audio", "AudioSpeechConfig", "What `createAudioSpeech` takes."],
  ["A call", "call", "CallConfig", "What `createCall` takes."],
  ["Ports and policies", "dm", "EffectsConfig", "What both `createConversation` and `createAuthority` take."],
  ["DM options", "dm", "Options", "Their `options`."],
  ["DM context", "dm", "ContextPolicy", "Their `context`."],
  ["Escalation", "dm", "Escalation", "Their `escalation`."],
  [
    "A conversation in one process",
    "dm",
    "ConversationConfig",
    "What `createConversation` also takes.",
    "EffectsConfig",
  ],
  ["The server", "server", "AuthorityConfig", "What `createAuthority` also takes.", "EffectsConfig"],
  ["The handler", "server", "HandlerConfig", "What `authority.handler` takes."],
  ["The client", "dm", "ClientConfig", "What `connectInbox` takes, and `connect` beside its `conversationId`."],
];

/** @param {import("ts-morph").Symbol} field @param {string} type */
function row(field, type) {
  const comment = field.getDeclarations().filter(Node.isJSDocable)[0]?.getJsDocs().at(-1)?.getDescription();
  if (!comment) throw new Error(`${type}.${field.getName()} needs a doc comment, for the page of options`);
  return [`\`${field.getName()}\`${field.isOptional() ? "" : " (required)"}`, comment.trim().replace(/\s+/g, " ")];
}

/** @param {(entry: string, name: string) => Node | undefined} exported */
export function optionsPage(exported) {
  const fieldsOf = (entry = "", name = "") => {
    const type = exported(entry, name)?.getType();
    if (!type) throw new Error(`floorkeeper/${entry} does not export ${name}`);
    return type.getProperties();
  };
  const sections = SECTIONS.map(([title, entry, type = "", intro, base]) => {
    const told = base ? fieldsOf("dm", base).map((field) => field.getName()) : [];
    const rows = fieldsOf(entry, type)
      .filter((field) => !told.includes(field.getName()))
      .map((field) => row(field, type));
    return `## ${title}\n\n${intro}\n\n${table(["Option", "Meaning"], rows)}`;
  });
  const intro = `Times are in milliseconds. In a voice session's or a conversation's \`options\`, \`false\` turns a deadline off.
An unknown option is an error. The types are in [the API reference](README.md), with the options of the adapters.\n`;
  return page("Options", [intro, ...sections]);
}
