import { useVoiceSession } from "floorkeeper/react";
import { createVoiceSession } from "floorkeeper/voice";
import { Fragment, useState } from "react";
import { Button, View } from "react-native";
import { openSpeech, voiceModel } from "./backend";
import { Actions, Composer, Line, Status, styles, Transcript, useBackground } from "./parts";
import { listeningOptions, recognition, requestMicrophone } from "./ports/recognition";
import { voiceStorage } from "./ports/storage";

const openSession = () =>
  createVoiceSession({
    recognition,
    speech: openSpeech(),
    model: voiceModel,
    storage: voiceStorage("voice"),
    context: { maxTurns: 20 },
    options: listeningOptions,
  });

export function VoiceScreen() {
  const session = useVoiceSession(openSession);
  const [isListening, setListening] = useState(false);
  useBackground(() => {
    session?.stop();
    setListening(false);
  });

  if (!session) return null;
  const { view } = session;
  // The view offers `start` while the recognizer is down.
  const isMicrophoneOn = isListening && !view.actions.includes("start");

  const toggleMicrophone = async () => {
    if (isMicrophoneOn) session.stop();
    else if (await requestMicrophone()) session.start();
    else return;
    setListening(!isMicrophoneOn);
  };

  return (
    <>
      <Status text={view.status.text} />
      <Transcript>
        {view.transcript.map(({ id, userText, assistantText, cut }) => (
          <Fragment key={id}>
            <Line speaker="You" text={userText} />
            <Line speaker={cut ? "AI, interrupted" : "AI"} text={assistantText} />
          </Fragment>
        ))}
        <Line
          speaker="AI, speaking"
          text={view.floor === "assistant" ? view.draft?.text.slice(0, view.draft.heard) : undefined}
        />
        <Line speaker="You, speaking" text={view.partial} />
      </Transcript>
      <View style={styles.row}>
        {recognition && <Button title={isMicrophoneOn ? "Stop listening" : "Listen"} onPress={toggleMicrophone} />}
        <Actions
          offered={view.actions}
          buttons={{
            interrupt: ["Interrupt", session.interrupt],
            retry_model: ["Try again", session.retryModel],
            retry_speech: ["Play again", session.retrySpeech],
            continue_reply: ["Go on", session.continueReply],
            show_text: ["Show the text", session.showText],
          }}
        />
      </View>
      <Composer onSend={session.say} />
    </>
  );
}
