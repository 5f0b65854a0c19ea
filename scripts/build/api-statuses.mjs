// The page of statuses, errors and limits, from the enums and constants of the source.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../lib/run.mjs";
import { page, table } from "./markdown.mjs";

/** What is limited, and the file and the constant that hold the limit. */
const LIMITS = {
  Everywhere: [
    ["An id or a tool's name, in UTF-16 units", "src/id.rs", "MAX_ID_UNITS"],
    ["A text, also when streamed or joined from pieces, in units", "src/text.rs", "MAX_TEXT_UNITS"],
    ["Items in a list", "src/wasm/reader.rs", "MAX_LIST_ITEMS"],
    ["Units read in one call, such as a `restore`", "src/wasm/reader.rs", "MAX_UNITS_PER_CALL"],
    ["Events in a log", "pkg-template/testing/log/format.ts", "MAX_EVENTS"],
  ],
  "In a voice session": [
    ["Turns", "src/voice/step.rs", "MAX_TURNS"],
    ["Turns, counting coughs and other misfires", "src/voice/step.rs", "MAX_TURNS_WITH_MISFIRES"],
    ["Turns that listen at once", "src/voice/step.rs", "MAX_LISTENING"],
    ["Requests, segments of a final, or tool calls in one turn", "src/voice/step.rs", "MAX_PER_TURN"],
    ["Samples of one piece's audio", "pkg-template/audio/pcm.ts", "MAX_SAMPLES"],
  ],
  "In a conversation": [
    ["Attachments of a message", "pkg-template/dm/content.ts", "MAX_ATTACHMENTS"],
    ["An attachment's `url`, in units", "pkg-template/dm/content.ts", "MAX_URL"],
    ["Its `name` or `mediaType`, in units", "pkg-template/dm/content.ts", "MAX_NAME"],
    ["`metadata` as JSON, in units", "pkg-template/dm/content.ts", "MAX_METADATA"],
    ["Levels of `metadata`", "pkg-template/dm/content.ts", "MAX_METADATA_DEPTH"],
    ["A queue's name, in units", "pkg-template/dm/content.ts", "MAX_QUEUE"],
    ["All `tags` of a client's message, in units", "pkg-template/server/routes/screen.ts", "MAX_TAGS_UNITS"],
    ["Translations of a message", "pkg-template/dm/commit/translations.ts", "MAX_TRANSLATIONS"],
    ["Escalation phrases, words or tags, each", "src/dm/escalation.rs", "MAX_RULES"],
    ["Tool calls of one model request", "src/dm/tools.rs", "MAX_CALLS"],
    ["Agents whose read marks are kept", "src/dm/messages.rs", "REMEMBERED_READERS"],
    ["Waiting conversations that an inbox lists", "pkg-template/server/feed.ts", "MOST_WAITING"],
    ["Chats that an inbox has open", "pkg-template/dm/remote/protocol.ts", "MOST_OPENED"],
    ["Rows in a page of `list` or `waiting`", "pkg-template/server/lists.ts", "LONGEST_PAGE"],
  ],
};

const read = (file = "") => readFileSync(join(root, file), "utf8");

/** A variant's name as serde writes it. @param {string} variant */
const codeOf = (variant) => `\`${variant.replace(/\B[A-Z]/g, "_$&").toLowerCase()}\``;

/** The variants of a Rust enum, each with its doc comment. @param {string} file @param {string} name */
function variants(file, name) {
  const body = new RegExp(`pub enum ${name} \\{\\n([^}]*)\\}`).exec(read(file))?.[1];
  if (!body) throw new Error(`${file} has no enum ${name}`);
  return Array.from(body.matchAll(/((?: *\/\/\/.*\n)*) *(\w+),/g), ([, comment = "", variant = ""]) => ({
    variant,
    meaning: comment.replace(/\s*\/\/\//g, "").trim(),
  }));
}

/** @param {string} head @param {string} file @param {string} name */
function meanings(head, file, name) {
  const rows = variants(file, name).map(({ variant, meaning }) => {
    if (!meaning) throw new Error(`${name}::${variant} in ${file} needs a doc comment, for the page of statuses`);
    return [codeOf(variant), meaning];
  });
  return table([head, "Meaning"], rows);
}

/** A status's text is the string that follows its name. @param {string} name @param {string[]} files */
function statuses(name, ...files) {
  const source = files.map(read).join("\n");
  const rows = variants(files[0] ?? "", name).map(({ variant }) => {
    const text = new RegExp(`(?:StatusCode::|=> )${variant}(?:,| =>)? "(.*?)"`).exec(source)?.[1];
    if (!text) throw new Error(`${files} has no text for ${name}::${variant}`);
    return [codeOf(variant), text];
  });
  return table(["Code", "Text"], rows);
}

/** @param {string[]} limit */
function limitRow([what = "", file, name]) {
  const digits = new RegExp(`const ${name}(?:: \\w+)? = ([\\d_e]+);`).exec(read(file))?.[1];
  if (!digits) throw new Error(`${file} has no constant ${name}`);
  return [what, Number(digits.replaceAll("_", "")).toLocaleString("en")];
}

export function statusesPage() {
  return page("Statuses, errors and limits", [
    "Later releases may add codes and reasons, so give a `switch` over them a default.\n",
    "## Statuses\n\n`view.status` has a `code` and an English `text`, which `statusTexts` replaces.\n",
    "### Voice statuses\n\n[Recovery](../voice.md#recovery) has the way back from each failure.\n",
    statuses("StatusCode", "src/voice/status.rs", "src/voice/view.rs"),
    "### Call statuses\n\nA call has these beside the voice statuses.\n",
    statuses("CallStatusCode", "src/call/view.rs"),
    "### Conversation statuses\n\nThese are also the codes and texts of the notices in a transcript.\n",
    statuses("StatusCode", "src/dm/status.rs"),
    "## Handoff reasons\n",
    meanings("Reason", "src/dm/authority.rs", "HandoffReason"),
    "## Rejections\n\nAn event or an action that does not apply changes nothing, and its result has `rejected.reason`.\n",
    meanings("In a voice session", "src/voice/effect.rs", "Reason"),
    meanings("In a conversation", "src/dm/effect.rs", "Reason"),
    `## Errors

Malformed input throws a \`FloorkeeperError\`, which changes nothing and quotes no value. Its \`field\` is the path of the
field at fault, and its \`code\` says what was malformed. The server's HTTP errors are with [its routes](../server.md#routes).\n`,
    meanings("Code", "src/error.rs", "ErrorCode"),
    "## Limits\n\nThe server also has [rate limits](../server.md#rate-limits).\n",
    ...Object.entries(LIMITS).map(([where, limits]) => table([where, "At most"], limits.map(limitRow))),
  ]);
}
