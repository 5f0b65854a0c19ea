// What the scripted user says, and what the scripted model answers.
import type { ModelRequest } from "floorkeeper/voice";

/** `heardAs` is what the recognizer guesses before it settles on `text`. */
export const UTTERANCES = [
  { text: "Plan a day in Lisbon", heardAs: "plan a day in Lebanon" },
  { text: "Wait, make it cheaper" },
  { text: "What did you say?" },
  { text: "Mm-hm" },
];

const PLAN =
  "Start with a custard tart in Belém. Then ride the old tram up to the castle for the view. " +
  "I can book a river cruise for sunset, which costs ninety euros. Finish with dinner in Alfama.";
const CHEAPER = "Then walk instead of riding. The viewpoints are free, and a picnic by the river costs very little.";
const OTHER =
  "I am a scripted stand-in, so I cannot answer that. Cut me off anywhere in this sentence, " +
  "and only the words that you heard will stay in my context.";

export function reply({ messages }: ModelRequest): string {
  const last = (role: string) => messages.findLast((message) => message.role === role)?.content;
  const asked = last("user") ?? "";
  if (/cheap/i.test(asked)) return CHEAPER;
  if (/lisbon|plan/i.test(asked)) return PLAN;
  if (/you sa(y|id)/i.test(asked)) return last("assistant") ? `You heard me say: ${last("assistant")}` : "Nothing yet.";
  return OTHER;
}
