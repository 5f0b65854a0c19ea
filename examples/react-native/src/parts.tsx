// What the two screens share.
import { type ReactNode, useEffect, useRef, useState } from "react";
import { AppState, Button, ScrollView, StyleSheet, Text, TextInput, View } from "react-native";

export const styles = StyleSheet.create({
  fill: { flex: 1, backgroundColor: "white" },
  screen: { flex: 1, padding: 16, gap: 12 },
  row: { flexDirection: "row", flexWrap: "wrap", alignItems: "center", gap: 8 },
  status: { fontWeight: "600" },
  line: { marginBottom: 12 },
  speaker: { color: "#555", fontSize: 12 },
  input: { flex: 1, borderWidth: 1, borderColor: "#767676", borderRadius: 6, padding: 8 },
});

/** The system takes the audio away in the background, so speech must stop there, or it would count as heard. */
export function useBackground(onBackground: (() => void) | undefined) {
  useEffect(() => {
    const subscription = AppState.addEventListener("change", (state) => state === "background" && onBackground?.());
    return () => subscription.remove();
  }, [onBackground]);
}

export function Status({ text }: { text: string }) {
  return (
    <Text aria-live="polite" role="status" style={styles.status}>
      {text}
    </Text>
  );
}

export function Transcript({ children }: { children: ReactNode }) {
  const list = useRef<React.ComponentRef<typeof ScrollView>>(null);
  return (
    <ScrollView ref={list} style={styles.fill} onContentSizeChange={() => list.current?.scrollToEnd()}>
      {children}
    </ScrollView>
  );
}

export function Line({ speaker, text }: { speaker: string; text: string | undefined }) {
  if (!text) return null;
  return (
    <View style={styles.line}>
      <Text style={styles.speaker}>{speaker}</Text>
      <Text>{text}</Text>
    </View>
  );
}

/** A button for each action that the view offers and the screen has a title for. */
export function Actions<Action extends string>(props: {
  offered: readonly Action[];
  buttons: Partial<Record<Action, [title: string, press: () => unknown]>>;
}) {
  return props.offered.map((action) => {
    const button = props.buttons[action];
    return button && <Button key={action} title={button[0]} onPress={() => button[1]()} />;
  });
}

export function Composer({ onSend }: { onSend(text: string): unknown }) {
  const [text, setText] = useState("");
  function send() {
    if (!text.trim()) return;
    onSend(text);
    setText("");
  }
  return (
    <View style={styles.row}>
      <TextInput
        aria-label="Message"
        maxLength={4000}
        style={styles.input}
        value={text}
        onChangeText={setText}
        onSubmitEditing={send}
      />
      <Button title="Send" onPress={send} />
    </View>
  );
}
