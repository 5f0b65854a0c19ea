// What the scripted voice and DM ports share.
import { FloorkeeperError } from "../core/error.js";

export function readTiming<Timing extends object>(defaults: Timing, given: Partial<Timing> = {}): Timing {
  const timing = { ...defaults };
  for (const [name, ms] of Object.entries(given)) {
    if (ms === undefined) continue;
    if (!Object.keys(defaults).includes(name) || !Number.isFinite(ms) || (ms as number) < 0) {
      throw new FloorkeeperError("invalid_options", `timing.${name}`, "must be a known delay, of zero or more");
    }
    Object.assign(timing, { [name]: ms });
  }
  return timing;
}

export type FaultLists<Faults> = { [Port in keyof Faults]: Faults[Port][] };

/** The faults that wait for each port's next calls, and the function that adds one. */
export function createFaultQueues<Faults>(known: FaultLists<Faults>) {
  const faults = { ...known };
  for (const port in faults) faults[port] = [];
  function failNext<Port extends keyof Faults>(port: Port, fault: Faults[Port]): void {
    if (!known[port]?.includes?.(fault)) {
      throw new FloorkeeperError(
        "invalid_options",
        "failNext",
        `knows no fault "${fault}" of the port "${String(port)}"`,
      );
    }
    faults[port].push(fault);
  }
  return { faults, failNext };
}
