import { useState } from "react";
import { Button, KeyboardAvoidingView, View } from "react-native";
import { SafeAreaProvider, SafeAreaView } from "react-native-safe-area-context";
import { DmScreen } from "./DmScreen";
import { styles } from "./parts";
import { VoiceScreen } from "./VoiceScreen";

export function App() {
  const [screen, setScreen] = useState<"dm" | "voice">("dm");
  return (
    <SafeAreaProvider>
      <SafeAreaView style={styles.fill}>
        <KeyboardAvoidingView behavior="padding" style={styles.screen}>
          <View style={styles.row}>
            <Button title="Messages" disabled={screen === "dm"} onPress={() => setScreen("dm")} />
            <Button title="Voice" disabled={screen === "voice"} onPress={() => setScreen("voice")} />
          </View>
          {screen === "dm" ? <DmScreen /> : <VoiceScreen />}
        </KeyboardAvoidingView>
      </SafeAreaView>
    </SafeAreaProvider>
  );
}
