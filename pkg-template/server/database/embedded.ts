// PGlite, in memory or in a folder that only this authority has open. The folder's lock is a listening socket in it: a
// socket stops answering when its process dies, and it answers across containers, where a process id would mean nothing.

import { newId } from "../../core/data.js";
import { FloorkeeperError } from "../../core/error.js";
import { type Database, missingPackage } from "./driver.js";

const PGLITE = "@electric-sql/pglite";

/** Imports what must stay out of an app's bundle: PGlite finds its files beside itself, and a Worker has no folders. */
function importUnbundled<Module>(name: string): Promise<Module> {
  return import(/* webpackIgnore: true */ /* @vite-ignore */ name);
}

type Embedded = Database & { close(): Promise<void> };

export async function openEmbedded(
  folder: string | undefined,
  report: (error: unknown) => void,
): Promise<{ database: Database; close(): Promise<void> }> {
  const { PGlite } = await importUnbundled<{ PGlite: { create(folder: string): Promise<Embedded> } }>(PGLITE).catch(
    (cause) => Promise.reject(missingPackage(PGLITE, cause)),
  );
  // PGlite is given the real path, because it cannot open a symbolic link, and would follow a later `chdir`.
  const { path, unlock } = folder === undefined ? { path: "memory://" } : await claimFolder(folder, report);
  try {
    const database = await PGlite.create(path);
    return { database, close: () => database.close().finally(unlock) };
  } catch (error) {
    await unlock?.();
    throw error;
  }
}

const PREFIX = "floorkeeper-lock-";

type Unlock = () => Promise<void>;

interface Socket {
  on(event: string, listener: (error: { code?: string }) => void): Socket;
  destroy(): void;
}

interface Server {
  on(event: "error", listener: (error: unknown) => void): Server;
  listen(options: { path: string; exclusive: boolean }, listening: () => void): Server;
  unref(): void;
  close(closed: () => void): void;
}

/** The parts of Node that the lock uses. The package is compiled without Node's types. */
interface Node {
  mkdir(path: string, options: { recursive: true }): Promise<unknown>;
  realpath(path: string): Promise<string>;
  readdir(path: string): Promise<string[]>;
  symlink(target: string, path: string): Promise<void>;
  rm(path: string, options: { force: true }): Promise<void>;
  createServer(connected: (socket: Socket) => void): Server;
  connect(path: string): Socket;
  platform(): string;
  tmpdir(): string;
}

const inUse = () =>
  new FloorkeeperError(
    "invalid_state",
    "database",
    "is a PGlite folder that another authority has open. Use a postgres:// URL for more than one process",
  );

/** Makes the folder if it is missing, and locks it. */
async function claimFolder(
  given: string,
  report: (error: unknown) => void,
): Promise<{ path: string; unlock?: Unlock }> {
  const modules = await Promise.all(["node:fs/promises", "node:net", "node:os"].map(importUnbundled<object>));
  const node: Node = Object.assign({}, ...modules);
  await node.mkdir(given, { recursive: true });
  const path = await node.realpath(given);
  return { path, unlock: await lockFolder(node, path, report) };
}

/** Where a file system holds no sockets, it reports that and goes on without a lock. */
async function lockFolder(node: Node, folder: string, report: (error: unknown) => void): Promise<Unlock | undefined> {
  try {
    return node.platform() === "win32"
      ? await listen(node, `\\\\.\\pipe\\${PREFIX}${encodeURIComponent(folder).slice(-200)}`)
      : await lockBySocket(node, folder);
  } catch (cause) {
    if (cause instanceof FloorkeeperError) throw cause;
    if (Object(cause).code === "EADDRINUSE") throw inUse();
    report(new Error("the PGlite folder cannot be locked, so nothing keeps a second process out", { cause }));
    return undefined;
  }
}

/** Each process listens first and then looks for others, so two that start together cannot both miss the other. */
async function lockBySocket(node: Node, folder: string): Promise<Unlock> {
  const id = newId().slice(-10);
  const own = `${PREFIX}${id}`;
  // A socket's path may have only about 100 bytes, so it is reached through a short link.
  const link = `${node.tmpdir()}/fk-${id}`;
  await node.symlink(folder, link);
  let stop: Unlock | undefined;
  async function unlock(): Promise<void> {
    await stop?.();
    await node.rm(`${folder}/${own}`, { force: true });
  }
  try {
    stop = await listen(node, `${link}/${own}`);
    for (const name of await node.readdir(folder)) {
      if (!name.startsWith(PREFIX) || name === own) continue;
      if (await isAlive(node, `${link}/${name}`)) throw inUse();
      await node.rm(`${folder}/${name}`, { force: true });
    }
    return unlock;
  } catch (error) {
    await unlock();
    throw error;
  } finally {
    await node.rm(link, { force: true });
  }
}

function listen(node: Node, path: string): Promise<Unlock> {
  return new Promise((resolve, reject) => {
    const server = node.createServer((socket) => socket.destroy()).on("error", reject);
    // Without `exclusive`, the socket of a cluster's worker would belong to the primary.
    server.listen({ path, exclusive: true }, () =>
      resolve(() => new Promise((closed) => server.close(() => closed()))),
    );
    server.unref();
  });
}

function isAlive(node: Node, path: string): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = node.connect(path).on("error", ({ code }) => resolve(code !== "ECONNREFUSED" && code !== "ENOENT"));
    socket.on("connect", () => {
      socket.destroy();
      resolve(true);
    });
  });
}
