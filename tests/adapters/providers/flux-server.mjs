// A scripted stand-in for one connection to Deepgram's Flux. tsc checks each message against the official type.

/** @typedef {import("@deepgram/sdk").Deepgram.listen.ListenV2TurnInfo} TurnInfo */
/** @typedef {import("@deepgram/sdk").Deepgram.listen.ListenV2FatalError} FatalError */
/** @typedef {import("@deepgram/sdk").Deepgram.listen.ListenV2Connected} Connected */

/**
 * @param {import("node:events").EventEmitter & Pick<WebSocket, "send" | "close">} socket
 * @param {import("node:http").IncomingMessage} request
 */
export function scriptedFlux(socket, { url = "", headers }) {
  let sequence_id = 0;
  /** The adapter's own type must take each of them. @param {TurnInfo | FatalError | Connected} message */
  const send = (message) =>
    socket.send(JSON.stringify(/** @satisfies {import("floorkeeper/adapters/deepgram").FluxMessage} */ (message)));
  const connection = {
    socket,
    query: new URLSearchParams(url.split("?")[1]),
    protocols: headers["sec-websocket-protocol"],
    /** @type {Buffer[]} */
    audio: [],
    /** What the audio that is still undecoded at a `CloseStream` turns the transcript into. */
    lastWords: "",
    /** @param {TurnInfo["event"]} event @param {string} transcript */
    turn(event, transcript) {
      const words = (transcript.match(/\S+/g) ?? []).map((word) => ({ word, confidence: 0.95 }));
      const window = { turn_index: 0, audio_window_start: 0, audio_window_end: 1, end_of_turn_confidence: 0.5 };
      send({ type: "TurnInfo", request_id: "r", sequence_id: ++sequence_id, event, transcript, words, ...window });
    },
    /** @param {string} code */
    fail: (code) => send({ type: "Error", sequence_id: ++sequence_id, code, description: "SECRET" }),
  };
  socket.on("message", (/** @type {Buffer} */ data, /** @type {boolean} */ isBinary) => {
    if (isBinary) return connection.audio.push(data);
    // Flux takes no other message that the adapter could send, not even `KeepAlive`.
    if (JSON.parse(`${data}`).type !== "CloseStream") return connection.fail("UNPARSABLE_CLIENT_MESSAGE");
    connection.turn("Update", connection.lastWords);
    return socket.close();
  });
  send({ type: "Connected", request_id: "r", sequence_id });
  return connection;
}
