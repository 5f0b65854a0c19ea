// Each save rewrites one key, which makes it atomic. For long conversations, keep a row for each turn or message.
import Storage from "expo-sqlite/kv-store";
import type { ConversationConfig } from "floorkeeper/dm";
import type { Session, StoragePort } from "floorkeeper/voice";

export function voiceStorage(key: string): StoragePort {
  let stored: Session | undefined = JSON.parse(Storage.getItemSync(key) ?? "null") ?? undefined;
  return {
    load: () => stored,
    save({ header, history = stored?.history, turns: changed }) {
      const [order, turns] = [[...(stored?.order ?? [])], { ...stored?.turns }];
      for (const turn of changed) {
        order[turn.seq] = turn.id;
        turns[turn.id] = turn;
      }
      stored = { ...header, history, order, turns };
      Storage.setItemSync(key, JSON.stringify(stored));
    },
  };
}

export function conversationStorage(key: string): Pick<ConversationConfig, "from" | "storage"> {
  return {
    from: Storage.getItemSync(key) ?? undefined,
    storage: { save: (snapshot) => Storage.setItemSync(key, JSON.stringify(snapshot)) },
  };
}
