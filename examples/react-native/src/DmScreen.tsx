import { useConversation } from "floorkeeper/react";
import { Alert, Button, Text, View } from "react-native";
import { openConversation } from "./backend";
import { CallBar } from "./CallBar";
import { Actions, Composer, Line, Status, styles, Transcript } from "./parts";
import { recognition } from "./ports/recognition";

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
        {view.messages.map(({ messageId, author, agentLabel, text, heard, cut }) => (
          <Line
            key={messageId}
            speaker={((author === "human" && agentLabel) || SPEAKERS[author]) + (cut ? ", interrupted" : "")}
            text={text.slice(0, heard)}
          />
        ))}
      </Transcript>
      {view.confirmations?.map((call) => (
        <View key={call.callId} style={styles.row}>
          <Text>{`${call.name} ${call.arguments}`}</Text>
          <Button title="Confirm" onPress={() => attempt(() => conversation.confirmTool(call.callId))} />
          <Button title="Decline" onPress={() => attempt(() => conversation.declineTool(call.callId))} />
        </View>
      ))}
      {recognition && <CallBar chat={conversation} recognition={recognition} />}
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
