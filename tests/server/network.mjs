// What lies between a client and the handler in the client's tests.
import { once } from "node:events";
import { createServer } from "node:http";
import { PassThrough } from "node:stream";
import { connectInbox } from "floorkeeper/dm";
import { authenticate, lines, until } from "./rig.mjs";

export const shows = (client, line) => until(() => lines(client.getView()).includes(line));
export const becomes = (client, connection) => until(() => client.getView().connection === connection);
export const isPost = (init) => init.method === "POST";
export const said = (messageId, text = messageId) => ({ type: "USER_MESSAGE", messageId, text });
export const PHOTO = { url: "https://files.example/dent.jpg", mediaType: "image/jpeg", name: "dent.jpg" };

/** The rig's identities. An agent's may end in a list of queues: `agent:ana:billing,returns`. */
export function authenticateWithQueues(request) {
  const identity = authenticate(request);
  const queues = request.headers.get("x-who")?.split(":")[2]?.split(",");
  return queues ? { ...identity, queues } : identity;
}

/** A `fetch` that leads to `to`, which a test may replace, or cut with `isDown`. It keeps each request and answer. */
export function network(to) {
  const net = {
    to,
    isDown: false,
    requests: [],
    answers: [],
    held: 0,
    async fetch(url, init) {
      const isHeld = Number(url.includes("waitMs"));
      net.requests.push({ route: new URL(url).pathname.split("/").at(-1), ...(init.body && JSON.parse(init.body)) });
      if (net.isDown) throw new TypeError("fetch failed");
      net.held += isHeld;
      const response = await net.to(url, init).finally(() => {
        net.held -= isHeld;
      });
      net.answers.push(await response.clone().text());
      return response;
    },
  };
  return net;
}

/** A network that is down until a test says otherwise. */
export const offline = (authority) => Object.assign(network(authority.endpoint().fetch), { isDown: true });

/** What the handler answers when it turns a request down. */
export const refusal = async (status) =>
  Response.json({ refusedBy: "floorkeeper", error: "No.", retryAfterMs: 100 }, { status });

/** A clock on which the pauses between attempts are a hundred times shorter. Time limits keep their length. */
export function hastyClock(now = Date.now) {
  return { now, setTimer: (callback, ms) => clearTimeout.bind(null, setTimeout(callback, ms < 5000 ? ms / 100 : ms)) };
}

/** Closes a client when the test ends. */
export function owned(t, client) {
  t.after(client.close);
  return client;
}

export async function joinInbox(t, authority, who, config = {}) {
  const inbox = owned(t, connectInbox({ ...authority.endpoint(who), ...config }));
  await until(() => inbox.getView().connection !== "connecting");
  return inbox;
}

/** Serves a Node listener on loopback until the test ends, and gives its origin. */
export async function listen(t, listener) {
  const server = createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** A scripted model whose newest request streams what a test gives to `write`, and never ends. */
export function steeredModel() {
  let stream = new PassThrough({ objectMode: true });
  const model = {
    requests: 0,
    write: (text) => stream.write(text),
    draft() {
      if (++model.requests > 1) stream = new PassThrough({ objectMode: true });
      return stream;
    },
  };
  return model;
}
