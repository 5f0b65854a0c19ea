import { type Chat, createCall } from "floorkeeper/call";
import { useCall } from "floorkeeper/react";
import type { RecognitionPort } from "floorkeeper/voice";
import { View } from "react-native";
import { openSpeech } from "./backend";
import { Actions, Line, Status, styles, useBackground } from "./parts";
import { listeningOptions, requestMicrophone } from "./ports/recognition";

/** Lets the user talk in a conversation that they can also type in. Its transcript stays the conversation's. */
export function CallBar({ chat, recognition }: { chat: Chat; recognition: RecognitionPort }) {
  const call = useCall(
    () => createCall({ chat, recognition, speech: openSpeech(), options: listeningOptions }),
    [chat.line],
  );
  useBackground(call?.stop);
  if (!call) return null;
  const { view } = call;
  return (
    <>
      <Line speaker="You, speaking" text={view.partial} />
      <View style={styles.row}>
        <Actions
          offered={view.actions}
          buttons={{
            start: ["Talk", async () => (await requestMicrophone()) && call.start()],
            stop: ["Hang up", call.stop],
            interrupt: ["Interrupt", call.interrupt],
            mute: ["Mute", call.mute],
            unmute: ["Unmute", call.unmute],
          }}
        />
        {view.status.code !== "idle" && <Status text={view.status.text} />}
      </View>
    </>
  );
}
