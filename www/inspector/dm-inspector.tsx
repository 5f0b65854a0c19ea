import { type Replay, replay } from "floorkeeper/testing";
import { useMemo } from "react";
import { Inspector } from "./inspector.js";

const EMPTY: Replay = { reducer: "dm", steps: [] };

/** Shows a log that the server made from its audit trail. */
export function DmInspector({ log }: { log: string }) {
  const live = useMemo(() => (log ? replay(log) : EMPTY), [log]);
  return <Inspector live={live} toFile={() => log} />;
}
