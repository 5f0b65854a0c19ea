// The tests resolve `floorkeeper` from outside this folder, and the official packages from inside it.
export { OpenAIRealtimeWS } from "openai/realtime/ws";
export { WebSocketServer } from "ws";
