// Storages for an outbox, and what the outbox's tests read.
import { connect } from "floorkeeper/dm";
import { owned } from "./network.mjs";
import { until } from "./rig.mjs";

/** Connects to `c1` without waiting for the server. */
export const page = (t, authority, who, config) =>
  owned(t, connect({ ...authority.endpoint(who), conversationId: "c1", ...config }));

export const unsent = (client) =>
  client.getView().unsent.map(({ text, cause }) => `${text}: ${cause.reason ?? cause.status}`);

/** The stored notes, each behind its writer's id. */
export async function notes(authority, conversationId = "c1") {
  const { messages } = await authority.view(conversationId, { role: "agent", agentId: "reader" });
  return messages.filter(({ note }) => note).map(({ agentId, text }) => `${agentId}: ${text}`);
}

/** Like `localStorage`. `quota` and `unitsMoved` count UTF-16 units. */
export function webStorage({ items = new Map(), quota = Infinity } = {}) {
  const moved = (text) => {
    storage.unitsMoved += text?.length ?? 0;
    return text ?? null;
  };
  const storage = {
    items,
    quota,
    unitsMoved: 0,
    size: (map = items) => [...map].flat().join("").length,
    holds: (text) => until(() => [...items.values()].join().includes(text)),
    get length() {
      return items.size;
    },
    key: (at) => moved([...items.keys()][at]),
    getItem: (key) => moved(items.get(key)),
    setItem(key, value) {
      const isFull = storage.quota < Infinity && storage.size(new Map(items).set(key, value)) > storage.quota;
      if (isFull) throw new Error("the quota is used up");
      items.set(key, moved(value));
    },
    removeItem: (key) => void items.delete(key),
  };
  return storage;
}

/** Like React Native's `AsyncStorage`. */
function asyncStorage() {
  const { items, holds, getItem, setItem, removeItem } = webStorage();
  const calls = { getItem, setItem, removeItem, getAllKeys: () => [...items.keys()] };
  const later =
    (call) =>
    (...given) =>
      new Promise(setImmediate).then(() => call(...given));
  return { items, holds, ...Object.fromEntries(Object.entries(calls).map(([name, call]) => [name, later(call)])) };
}

export const STORAGES = {
  "Web Storage": webStorage,
  AsyncStorage: asyncStorage,
  "a storage that cannot list its keys": () => ({ ...webStorage(), key: undefined }),
};
