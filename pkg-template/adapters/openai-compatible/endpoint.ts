// What every route of an OpenAI-compatible API has in common.
import { fieldAt, parseJson, type Shape } from "../../core/shape.js";
import { checkEndpoint, type EndpointConfig, type Fields, post, withRetries } from "../shared/http.js";
import { serverError } from "../shared/model-error.js";

export type { EndpointConfig };

/** Posts JSON, or a form if there is a field `file`. Throws unless the answer is a success. */
export type Post = (fields: object, signal: AbortSignal) => Promise<Response>;

/** Checks the config, which may have `ownFields` too, and gives the function that posts to `path`, with retries. */
export function createEndpoint(config: EndpointConfig, path: string, ownFields?: Shape): Post {
  checkEndpoint(config, ownFields);
  return (fields, signal) => withRetries(signal, () => postFields(config, path, fields, signal));
}

/** Posts once. */
export function postFields(
  config: EndpointConfig,
  path: string,
  fields: object,
  signal: AbortSignal,
  requestId?: string,
): Promise<Response> {
  const { model, apiKey, body } = config;
  const headers = {
    authorization: apiKey && `Bearer ${apiKey.trim()}`,
    "x-client-request-id": requestId && encodeURIComponent(requestId),
  };
  return post(config, { path, content: encode({ model, ...body, ...fields }), headers, signal });
}

function encode(fields: Fields<unknown>): string | FormData {
  if (!fields.file) return JSON.stringify(fields);
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) {
    if (Array.isArray(value)) for (const item of value) form.append(name.replace(/(\[])?$/, "[]"), item);
    else if (value instanceof Blob || typeof value === "string") form.append(name, value);
    else if (value !== undefined) form.append(name, JSON.stringify(value));
  }
  return form;
}

/** Reads the JSON of a successful answer, which may still hold an error. */
export function parseAnswer<Answer extends object>(json: string): Answer {
  const answer = parseJson(json);
  if (answer === undefined) throw serverError("sent something that is not JSON");
  // OpenRouter reports a failure of the provider behind it on the choice.
  const error = fieldAt(answer, "error") ?? fieldAt(answer, "choices.0.error");
  if (error) throw serverError("reported an error", error);
  return Object(answer);
}

export const imagePart = ({ url }: { url: string }) => ({ type: "image_url", image_url: { url } });
