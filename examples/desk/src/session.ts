import type { Attachment } from "floorkeeper/dm";

export const identity = new URLSearchParams(location.search).get("as") ?? "customer:one";
export const [role, name = ""] = identity.split(":");

const headers = { "x-identity": identity };
export const server = { url: "/dm", headers, outbox: localStorage, upload };

/** Names a photo and keeps it in the browser, so that its message can wait out an outage or a reload. */
export async function keepPhoto(file: File): Promise<Attachment> {
  // This throws if the file is no picture.
  (await createImageBitmap(file)).close();
  const url = `/photos/${crypto.randomUUID()}.${file.type === "image/png" ? "png" : "jpg"}`;
  await (await caches.open("photos")).put(url, new Response(file));
  return { url, mediaType: file.type, name: file.name };
}

export const dropPhoto = async ({ url }: Attachment) => (await caches.open("photos")).delete(url);

/** The client calls this when it is the photo's turn to be sent, and again if it throws. */
async function upload(photo: Attachment, { signal }: { signal: AbortSignal }) {
  const file = await caches.match(photo.url);
  if (!file) return;
  const response = await fetch(photo.url, { method: "PUT", headers, body: await file.blob(), signal });
  if ([401, 413, 415].includes(response.status)) return { refuse: await response.text() };
  if (!response.ok) throw new Error(`The upload was answered with ${response.status}`);
  await dropPhoto(photo);
}
