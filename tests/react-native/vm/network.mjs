// React Native's own `fetch`, over an XMLHttpRequest for a VM that can only print.
//
// Each request is printed. The test makes it, adds the answer to `INPUT.answers`, and runs the script again from the
// start, which takes the same course up to there.
import "whatwg-fetch";

/** Far more turns of the task queue than any answer sets off. */
const TICKS_TO_IDLE = 2000;
const requests = [];

globalThis.XMLHttpRequest = class {
  headers = {};
  open(method, url) {
    Object.assign(this, { method, url });
  }
  setRequestHeader(name, value) {
    this.headers[name] = value;
  }
  getAllResponseHeaders() {
    return "";
  }
  abort() {
    this.onabort();
  }
  send(body) {
    const { method, url, headers } = this;
    globalThis.print(JSON.stringify({ request: { id: requests.push(this) - 1, method, url, headers, body } }));
  }
};

export async function deliver(answers) {
  for (const { id, status, response } of answers) {
    for (let tick = 0; tick < TICKS_TO_IDLE; tick++) await new Promise((resolve) => setTimeout(resolve, 0));
    Object.assign(requests[id], { status, response }).onload();
  }
}
