// Your own servers, if their addresses are set, and otherwise scripted stand-ins. No API key belongs in an app.
import { createVoiceModel } from "floorkeeper/adapters/openai-compatible";
import { type Conversation, connect, createConversation, type RemoteConversation } from "floorkeeper/dm";
import type { ModelPort, SpeechPort } from "floorkeeper/voice";
import { audioSpeech } from "./ports/audio-speech";
import { conversationStorage } from "./ports/storage";
import { systemSpeech } from "./ports/system-speech";

const modelUrl = process.env.EXPO_PUBLIC_MODEL_URL;
const speechUrl = process.env.EXPO_PUBLIC_SPEECH_URL;
const dmUrl = process.env.EXPO_PUBLIC_DM_URL;
const conversationId = "example";

export const voiceModel: ModelPort = modelUrl
  ? createVoiceModel({ baseUrl: modelUrl })
  : { complete: () => "This is a scripted reply. Cut it short, and only the words that you heard will stay." };

export const openSpeech = (): SpeechPort => (speechUrl ? audioSpeech(speechUrl) : systemSpeech);

export function openConversation(): Conversation | RemoteConversation {
  // Add `headers` with the user's token.
  if (dmUrl) return connect({ url: dmUrl, conversationId });
  const conversation = createConversation({
    conversationId,
    ...conversationStorage("dm"),
    model: { draft: async () => ({ text: "This is a scripted reply." }) },
    moderation: { review: async () => ({ decision: "approved" }) },
    notify() {
      conversation.claim({ agentId: "scripted", agentLabel: "Scripted agent" });
      conversation.reply({ agentId: "scripted", text: "The AI is silent while I am here." });
    },
  });
  return conversation;
}
