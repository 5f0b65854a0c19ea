/** Writes a coordinator's events to a log. `createRecorder` in `floorkeeper/testing` makes one. */
export interface Recorder {
  /** The log so far, as JSON Lines. */
  text(): string;
  /** Called by the coordinator that is given this recorder, and not by apps. */
  attach(reducer: "voice" | "dm", engine: object, callWasm?: unknown): void;
}
