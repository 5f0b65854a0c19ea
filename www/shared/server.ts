/** How the demo server was started. A service without a name is a scripted stand-in. */
export interface Setup {
  database: string;
  model?: string;
  moderation?: string;
  speech?: { voice: string; recognizer: string };
}

/** The demo's server passes these requests on to the real services, with its key. */
export const ENDPOINT = { baseUrl: "/api/llm" };

/** Calls one of the demo server's own routes. A failure is thrown as a sentence for the page. */
export async function askServer(path: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(path, init).catch(() => {
    throw new Error("The demo’s server cannot be reached. Start it, and try again.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export const describeError = (error: unknown) => (error instanceof Error ? error.message : String(error));
