import { createConversation } from "floorkeeper/dm";
import { createScriptedDm, createVirtualClock } from "floorkeeper/testing";

/** Long enough for a draft, its review and its send. */
export const REPLY_MS = 1200;

/** A conversation on scripted ports and the virtual clock, which is closed when the test ends. */
export function rig(t, config = {}, script = {}) {
  const clock = config.clock ?? createVirtualClock(1_700_000_000_000);
  const services = createScriptedDm({ clock, ...script });
  const [seen, errors] = [[], []];
  const conversation = createConversation({
    conversationId: "dm-1",
    clock,
    ...services.ports,
    observe: (observation) => seen.push(observation),
    onError: (_, { source }) => errors.push(source),
    ...config,
  });
  t.after(conversation.close);
  return {
    ...services,
    clock,
    conversation,
    seen,
    errors,
    view: conversation.getView,
    lines: () => lines(conversation.getView()),
    rejections: () => seen.flatMap(({ rejected }) => (rejected ? `${rejected.eventType} ${rejected.reason}` : [])),
    /** Opts in, and asks a question. */
    ask(text = "Where is it?") {
      conversation.optIn();
      conversation.receive({ messageId: "m1", text });
    },
  };
}

/** A transcript, one short line for each message. */
export function lines({ messages }) {
  return messages.map(line);
}

function line({ author, note, text, code, delivery, cut, erased, call }) {
  const mark = delivery ?? (cut && "cut") ?? (erased && "erased");
  const body = call ? `call: ${call.name} ${call.status}` : `${note ? "note" : author}: ${text}`;
  return code ?? (mark ? `${body} (${mark})` : body);
}

/** A port whose calls the test answers when it likes. */
export function held() {
  const calls = [];
  return { calls, port: (...given) => new Promise((answer) => calls.push({ given, answer })) };
}

/** A model whose streams the test feeds. `give(undefined)` ends the newest, and an error is thrown from it. */
export function fedModel() {
  const requests = [];
  let feed;
  return {
    requests,
    give(...items) {
      feed.items.push(...items);
      feed.wake?.();
    },
    async *draft(request) {
      const own = { items: [] };
      feed = own;
      requests.push(request);
      request.signal.addEventListener("abort", () => own.wake?.());
      while (!request.signal.aborted) {
        if (own.items.length === 0) {
          await new Promise((wake) => Object.assign(own, { wake }));
          continue;
        }
        const item = own.items.shift();
        if (item === undefined) return;
        if (item instanceof Error) throw item;
        yield item;
      }
    },
  };
}
