// Compiles only while the official packages' types fit the adapters' own.
import type { TextToSpeechStreamWithTimestampsRequestOutputFormat } from "@elevenlabs/elevenlabs-js/api/resources/textToSpeech/types/TextToSpeechStreamWithTimestampsRequestOutputFormat";
import type { StreamingAudioChunkWithTimestampsResponse } from "@elevenlabs/elevenlabs-js/serialization/types/StreamingAudioChunkWithTimestampsResponse";
import type TencentCloudChat from "@tencentcloud/chat";
import type { ChatSDK, Message } from "@tencentcloud/chat";
import type { SpeechChunk, SynthesizerConfig } from "floorkeeper/adapters/elevenlabs";
import { createMatrixChat, readMatrixMessage } from "floorkeeper/adapters/matrix";
import { connectOpenAiRealtime, type RealtimeCommand, type RealtimeEvent } from "floorkeeper/adapters/openai-realtime";
import { createTencentChat, createTencentTranslation, readTencentMessage } from "floorkeeper/adapters/tencent-chat";
import { connectTencentRtc, type TrtcEvents } from "floorkeeper/adapters/tencent-rtc";
import { createRealtimePlayer } from "floorkeeper/audio";
import type { VoiceSession } from "floorkeeper/voice";
import type { MatrixClient, MatrixError, MatrixEvent } from "matrix-js-sdk";
import type { OpenAIRealtimeWebRTC } from "openai/realtime/webrtc";
import type { OpenAIRealtimeWebSocket } from "openai/realtime/websocket";
import type { RealtimeClientEvent, RealtimeServerEvent } from "openai/resources/realtime/realtime";
import type TRTC from "trtc-sdk-v5";
import type { ConnectionState, TRTCEventTypes } from "trtc-sdk-v5";

declare function fits<Wanted, _Given extends Wanted>(): void;
declare const session: VoiceSession;

declare const trtc: TRTC;
connectTencentRtc({ session, trtc, userId: "ada", botUserId: "bot", subtitleMode: 1 });
// @ts-expect-error The mode has no default.
connectTencentRtc({ session, trtc, userId: "ada", botUserId: "bot" });
fits<TrtcEvents, Pick<TRTCEventTypes, keyof TrtcEvents>>();
fits<"DISCONNECTED" | `${"" | "RE"}CONNECT${"ED" | "ING"}`, `${ConnectionState}`>();

declare const socket: OpenAIRealtimeWebSocket;
declare const peer: OpenAIRealtimeWebRTC;
const link = connectOpenAiRealtime({ session, playback: "webrtc", send: (event) => peer.send(event) });
connectOpenAiRealtime({ session, playback: createRealtimePlayer(), send: (event) => socket.send(event) });
socket.on("event", link.receive);
peer.onEvent(link.receive);
fits<RealtimeClientEvent, RealtimeCommand>();
fits<RealtimeServerEvent["type"], RealtimeEvent["type"]>();
fits<RealtimeEvent, Extract<RealtimeServerEvent, { type: RealtimeEvent["type"] }>>();

declare const chat: ChatSDK;
declare const message: Message;
createTencentChat({ client: chat });
createTencentTranslation({ client: chat });
readTencentMessage(message, { serviceUserId: "support" });
fits<"C2C", `${TencentCloudChat.TYPES.CONV_C2C}`>();
fits<"TIMTextElem", `${TencentCloudChat.TYPES.MSG_TEXT}`>();

declare const matrix: MatrixClient;
declare const event: MatrixEvent;
createMatrixChat({ client: matrix });
readMatrixMessage(event.getEffectiveEvent(), { serviceUserId: "@support:example.org" });
fits<{ httpStatus?: number; errcode?: string; getRetryAfterMs(): number | null }, MatrixError>();

fits<SpeechChunk, StreamingAudioChunkWithTimestampsResponse.Raw>();
fits<TextToSpeechStreamWithTimestampsRequestOutputFormat, `pcm_${NonNullable<SynthesizerConfig["sampleRate"]>}`>();

// @ts-expect-error One provider's client is not another's.
createTencentChat({ client: matrix });
