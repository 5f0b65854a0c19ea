// Stands between the adapter and the test's own Synapse, and loses or holds the sends that it is told to.
import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { buffer } from "node:stream/consumers";

export async function startProxy(t, upstream) {
  const proxy = {
    /** What becomes of the next sends: `drop response`, `drop request`, or a function that awaits `deliver`. */
    faults: [],
    sends: 0,
    lookups: 0,
  };
  const server = createServer(async (request, response) => {
    const { method, headers, url } = request;
    const body = await buffer(request);
    async function deliver() {
      const [answer] = await once(forward(upstream, { method, headers, path: url }).end(body), "response");
      return { status: answer.statusCode, body: await buffer(answer) };
    }
    if (url.includes("/messages?")) proxy.lookups++;
    if (method === "PUT") proxy.sends++;
    const fault = method === "PUT" ? proxy.faults.shift() : undefined;
    if (fault === "drop response") await deliver();
    else if (typeof fault === "function") await fault(deliver);
    if (fault) return request.socket.destroy();
    const answer = await deliver();
    response.writeHead(answer.status, { "content-type": "application/json" }).end(answer.body);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  return Object.assign(proxy, { url: `http://127.0.0.1:${server.address().port}` });
}
