import { useConversation } from "floorkeeper/react";
import { Alert, View } from "react-native";
import { openConversation } from "./backend";
import { Actions, Composer, Line, Status, styles, Transcript } from "./parts";

const SPEAKERS = { user: "You", ai: "AI", human: "Agent", system: "Notice" };

/** A server may refuse an action, such as when the user's token has expired. */
async function attempt(action: () => unknown) {
  try {
    await action();
  } catch (error) {
    Alert.alert("That did not go through", String(error));
  }
}

export function DmScreen() {
  const conversation = useConversation(openConversation);
  if (!conversation) return null;
  const { view } = conversation;
  const isOffline = "connection" in view && view.connection !== "live";
  return (
    <>
      <Status text={isOffline ? `Server: ${view.connection}` : view.status.text} />
      <Transcript>
        {view.messages.map(({ messageId, author, agentLabel, text }) => (
          <Line key={messageId} speaker={(author === "human" && agentLabel) || SPEAKERS[author]} text={text} />
        ))}
      </Transcript>
      <View style={styles.row}>
        <Actions
          offered={view.actions.user}
          buttons={{
            opt_in: ["Use AI", () => attempt(conversation.optIn)],
            opt_out: ["Stop using AI", () => attempt(conversation.optOut)],
            cancel_reply: ["Cancel the reply", () => attempt(conversation.cancelReply)],
            request_human: ["Ask for a person", () => attempt(conversation.requestHuman)],
            cancel_request: ["Cancel the request", () => attempt(conversation.cancelRequest)],
            end: ["End", () => attempt(conversation.end)],
            reopen: ["Reopen", () => attempt(conversation.reopen)],
          }}
        />
      </View>
      {view.actions.user.includes("send") && <Composer onSend={(text) => attempt(() => conversation.send(text))} />}
    </>
  );
}
