// The switches that break a scripted port, and what the page says about them.
import type { VoiceFaults } from "floorkeeper/testing";
import type { VoiceStep } from "../inspector/rows.js";
import { Switch } from "../shared/controls.js";
import { Card } from "../shared/layout.js";

type FaultSwitch = {
  [Port in keyof VoiceFaults]: { port: Port; fault: VoiceFaults[Port]; label: string };
}[keyof VoiceFaults];

/** Each switch spoils every use of its port while it is on. A port has one fault at a time. */
const FAULTS = [
  { port: "recognition", fault: "hang", label: "No final arrives" },
  { port: "recognition", fault: "double_final", label: "The final arrives twice" },
  { port: "recognition", fault: "throw", label: "The recognizer fails" },
  { port: "recognition", fault: "fail_transcription", label: "The transcription fails" },
  { port: "recognition", fault: "disconnect", label: "The connection drops" },
  { port: "model", fault: "hang", label: "The model times out" },
  { port: "model", fault: "throw", label: "The model fails" },
  { port: "model", fault: "throw_midway", label: "The model’s stream drops" },
  { port: "model", fault: "empty", label: "The reply is empty" },
  { port: "model", fault: "ignore_abort", label: "The model ignores a cancel" },
  { port: "speech", fault: "throw_midway", label: "The audio fails midway" },
  { port: "speech", fault: "hang_midway", label: "The audio stalls" },
] as const satisfies FaultSwitch[];

export type ChosenFaults = Partial<VoiceFaults>;

/** The session absorbs these two without failing, so the page points out what it rejected. */
const ABSORBED: Partial<Record<string, { eventType: string; caught: string; hint: string }>> = {
  double_final: {
    eventType: "USER_FINAL",
    caught: "Caught: the second final was rejected, so the question is asked once.",
    hint: "Pick a phrase, and its final will arrive twice.",
  },
  ignore_abort: {
    eventType: "MODEL_DELTA",
    caught: "Caught: what the model wrote after its cancel was rejected.",
    hint: "Interrupt a long reply early, and the model will write on.",
  },
};

/** What the switches that are on have done in `steps`, or that they would spoil a retry. */
export function explainFaults(faults: ChosenFaults, steps: readonly VoiceStep[], hasFailed: boolean): string {
  const notes = FAULTS.filter(({ port, fault }) => faults[port] === fault).map(({ fault, label }) => {
    const absorbed = ABSORBED[fault];
    if (!absorbed) return hasFailed ? `“${label}” is still on. Switch it off before you try again.` : "";
    const isCaught = steps.some(({ event, rejected }) => rejected && event.type === absorbed.eventType);
    return isCaught ? absorbed.caught : absorbed.hint;
  });
  return notes.join(" ").trim();
}

const PORTS = { recognition: "Scripted speaker", model: "Model", speech: "Speech" };

export function FaultSwitches({ faults, onChange }: { faults: ChosenFaults; onChange(faults: ChosenFaults): void }) {
  return (
    <Card title="Break something" aside={<span className="note">Switch a fault on, then pick a phrase</span>}>
      <div className="faults">
        {Object.entries(PORTS).map(([name, legend]) => (
          <fieldset key={name}>
            <legend>{legend}</legend>
            {FAULTS.filter(({ port }) => port === name).map(({ port, fault, label }) => (
              <Switch
                key={fault}
                on={faults[port] === fault}
                onChange={(on) => onChange({ ...faults, [port]: on ? fault : undefined })}
              >
                {label}
              </Switch>
            ))}
          </fieldset>
        ))}
      </div>
    </Card>
  );
}
