// Over HTTP/1.1 a browser opens six connections to a host, for all its tabs together. If held polls took them all, no
// message could be sent and no page loaded. So the tabs share four slots, and a client with none polls at intervals.

/** A hidden tab takes only the last two, which leaves the first two to the tabs that are in view. */
const SLOTS = [0, 1, 2, 3];
const HIDDEN_SLOTS = [3, 2];

type Release = () => unknown;

const NOTHING_TO_RELEASE: Release = () => {};

/** Gives nothing if another holds the lock. */
function tryLock(name: string): Promise<Release | undefined> {
  return new Promise((resolve, reject) => {
    const released: Promise<unknown> = navigator.locks.request(name, { ifAvailable: true }, (lock) => {
      if (!lock) return resolve(undefined);
      return new Promise<void>((release) =>
        resolve(() => {
          release();
          return released;
        }),
      );
    });
    released.catch(reject);
  });
}

/** Gives the function that frees the slot, or nothing if this client may not hold a poll now. */
export async function takeSlot(url: string): Promise<Release | undefined> {
  if (typeof document === "undefined") return NOTHING_TO_RELEASE;
  try {
    const { host } = new URL(url, document.baseURI);
    for (const slot of document.hidden ? HIDDEN_SLOTS : SLOTS) {
      const release = await tryLock(`floorkeeper ${host} ${slot}`);
      if (release) return release;
    }
    return undefined;
  } catch {
    // A page on plain HTTP, or in a sandboxed frame, has no Web Locks. Few tabs are in view at once, so those hold.
    return document.hidden ? undefined : NOTHING_TO_RELEASE;
  }
}

/** The pause between the polls of a client that has no slot. */
export const pollInterval = (): number => (document.hidden ? 3000 : 1000);
