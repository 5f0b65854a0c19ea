// Serves the stand-in for Flux on loopback. The package `ws` has no types, so tsc does not read this file.
import { once } from "node:events";
import { WebSocketServer } from "ws";
import { scriptedFlux } from "./flux-server.mjs";

export { WebSocket } from "ws";

export async function serveFlux(t, admits = () => true) {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0, verifyClient: admits });
  const connections = [];
  server.on("connection", (socket, request) => connections.push(scriptedFlux(socket, request)));
  await once(server, "listening");
  t.after(() => {
    for (const { socket } of connections) socket.terminate();
    server.close();
  });
  return { url: `ws://127.0.0.1:${server.address().port}/v2/listen`, connections };
}
