export { createEndOfTurn, type OnnxRuntime, type SmartTurnConfig } from "./end-of-turn.js";
