import { type DependencyList, useEffect, useMemo, useState, useSyncExternalStore } from "react";
import { FloorkeeperError } from "../core/error.js";

export interface Coordinator {
  subscribe(listener: () => void): () => void;
  getView(): unknown;
  close(): void;
}

/** A coordinator as a component sees it: its current `view`, and its methods, which keep their identity. */
export type Bound<Source extends Coordinator> = Source extends unknown
  ? Omit<Source, "close"> & { readonly view: ReturnType<Source["getView"]> }
  : never;

const ABSENT = { subscribe: () => () => {}, getView: () => undefined };

export function useCoordinator(source: Coordinator | (() => Coordinator), deps: DependencyList = []): unknown {
  const isFactory = typeof source === "function";
  const [made, setMade] = useState<{ coordinator: Coordinator; deps: DependencyList }>();

  // Made in an effect, because React may drop a render, and on a server nothing would close it.
  // biome-ignore lint/correctness/useExhaustiveDependencies: as with `useMemo`, the caller lists what the factory reads
  useEffect(() => {
    if (!isFactory) return;
    const coordinator = checked(source());
    setMade({ coordinator, deps });
    return () => {
      setMade(undefined);
      coordinator.close();
    };
  }, [isFactory, ...deps]);

  // One that was made for other `deps` is about to close, and may hold another user's words.
  const owned = made?.deps.every((value, index) => Object.is(value, deps[index])) ? made.coordinator : undefined;
  const coordinator = isFactory ? owned : checked(source);
  const { subscribe, getView } = coordinator ?? ABSENT;
  const view = useSyncExternalStore(subscribe, getView, getView);
  return useMemo(() => {
    if (!coordinator) return undefined;
    const { close: _close, ...methods } = coordinator;
    return { ...methods, view };
  }, [coordinator, view]);
}

function checked(coordinator: Coordinator): Coordinator {
  if (typeof coordinator?.getView === "function") return coordinator;
  throw new FloorkeeperError("invalid_options", "the hook", "needs a coordinator, or a function that returns one");
}
