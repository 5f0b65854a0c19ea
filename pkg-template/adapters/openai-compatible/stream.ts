import { createParser } from "eventsource-parser";

/** The data of each server-sent event, up to `[DONE]`. */
export async function* readEvents(response: Response): AsyncGenerator<string> {
  const events: string[] = [];
  const parser = createParser({ onEvent: ({ data }) => events.push(data.trim()) });
  for await (const text of readText(response)) {
    parser.feed(text);
    for (const data of events.splice(0)) {
      if (data === "[DONE]") return;
      if (data) yield data;
    }
  }
}

async function* readText(response: Response): AsyncGenerator<string> {
  const reader = response.body?.getReader();
  if (!reader) {
    // React Native's `fetch` has no `body`, so the reply comes whole.
    yield await response.text();
    return;
  }
  const decoder = new TextDecoder();
  try {
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      yield decoder.decode(read.value, { stream: true });
    }
  } finally {
    reader.cancel().catch(() => {});
  }
}
