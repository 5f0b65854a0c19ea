// A picture's message enters the outbox as it is picked. Its file waits in the browser until that message's turn.
import type { Attachment } from "floorkeeper/dm";
import { useEffect, useState } from "react";
import { FileButton } from "../shared/controls.js";

const TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const MAX_MB = 20;
/** A sender chooses an attachment's URL, so the page loads only the demo server's own files. */
const OWN_FILE = /^\/api\/pictures\/[\w-]+$/;

/** Unlike `sessionStorage`, Cache Storage holds large files. They outlive a reload, as the outbox does. */
const waitingFiles = () => caches.open("pictures");

async function keep(file: File): Promise<Attachment> {
  if (file.size > MAX_MB * 1e6) throw new Error(`it is over ${MAX_MB} MB`);
  const bitmap = TYPES.includes(file.type) && (await createImageBitmap(file).catch(() => undefined));
  if (!bitmap) throw new Error("it is not a PNG, JPEG, GIF or WebP picture");
  bitmap.close();
  const url = `/api/pictures/${crypto.randomUUID()}`;
  await (await waitingFiles()).put(url, new Response(file));
  return { url, mediaType: file.type, name: file.name };
}

/** The client's `upload`. If it throws, the client tries again, as after any outage. */
export async function uploadPicture({ url }: Attachment, { signal }: { signal: AbortSignal }) {
  const files = await waitingFiles();
  const file = await files.match(url);
  if (!file) return;
  const response = await fetch(url, { method: "PUT", body: await file.blob(), signal });
  if (response.status === 413 || response.status === 415) return { refuse: await response.text() };
  if (!response.ok) throw new Error(`The upload was answered with ${response.status}`);
  await files.delete(url);
}

/** Deletes the files of a message that is gone, here and on the server. */
export async function deletePictures(attachments: readonly Attachment[] = []): Promise<void> {
  for (const { url } of attachments.filter(({ url }) => OWN_FILE.test(url))) {
    if (!(await (await waitingFiles()).delete(url))) await fetch(url, { method: "DELETE" });
  }
}

interface PictureButtonProps {
  onPick(attachment: Attachment): void;
  onProblem(problem: string): void;
}

export function PictureButton({ onPick, onProblem }: PictureButtonProps) {
  const pick = (file: File) =>
    keep(file).then(onPick, ({ message }) => onProblem(`${file.name} was not sent: ${message}.`));
  return (
    <FileButton accept={TYPES.join()} onPick={pick}>
      Picture…
    </FileButton>
  );
}

export function Attachments({ attachments = [] }: { attachments: readonly Attachment[] | undefined }) {
  return attachments.map(({ url, name = "A picture" }) =>
    OWN_FILE.test(url) ? (
      <Picture key={url} url={url} name={name} />
    ) : (
      <p key={url} className="note">
        {name} (not loaded: it is not on this server)
      </p>
    ),
  );
}

/** Shows the browser's copy of a picture that the server may not have yet. */
function Picture({ url, name }: { url: string; name: string }) {
  const [source, setSource] = useState<string>();
  useEffect(() => {
    const found = caches.match(url).then(async (file) => (file ? URL.createObjectURL(await file.blob()) : url));
    found.then(setSource, () => setSource(url));
    return () => void found.then(URL.revokeObjectURL, () => {});
  }, [url]);
  return (
    <a href={source} target="_blank" rel="noopener">
      <img src={source} alt={name} />
    </a>
  );
}
