import { Card } from "../shared/card.js";
import { Switch } from "../shared/controls.js";
import { type ChosenFaults, FAULTS } from "./faults.js";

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
