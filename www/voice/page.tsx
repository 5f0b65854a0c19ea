import { useEffect, useMemo, useState } from "react";
import { Inspector } from "../inspector/inspector.js";
import { rowsOfLog, type VoiceStep } from "../inspector/rows.js";
import { Intro } from "../shared/layout.js";
import type { Setup } from "../shared/server.js";
import { Conversation } from "./conversation.js";
import { FaultSwitches } from "./faults.js";
import { createRig, DEFAULTS } from "./rig.js";
import { useBrowserVoices } from "./speech.js";
import { Comparison, Waterfall } from "./step-cards.js";
import { type DrawnPiece, Waveform } from "./waveform.js";

export function VoicePage({ setup }: { setup: Setup }) {
  const [visit, setVisit] = useState(0);
  return <Visit key={visit} setup={setup} onEnd={() => setVisit(visit + 1)} />;
}

/** The page for one session. */
function Visit({ setup, onEnd }: { setup: Setup; onEnd(): void }) {
  const [steps, setSteps] = useState<VoiceStep[]>([]);
  const [settings, onSettings] = useState(DEFAULTS);
  const [problem, onProblem] = useState<string>();
  const [replies, onWaveform] = useState<DrawnPiece[][]>([]);
  const [rig] = useState(() => {
    const onStep = (step: VoiceStep) => setSteps((earlier) => [...earlier, step]);
    return createRig(setup, { onSettings, onStep, onProblem, onWaveform });
  });
  const rows = useMemo(() => rowsOfLog({ reducer: "voice", initialState: rig.initialState, steps }), [rig, steps]);
  const canPlayAloud = useBrowserVoices() || setup.speech !== undefined;
  useEffect(() => rig.configure({ isAloud: canPlayAloud }), [rig, canPlayAloud]);

  function restart(): void {
    rig.close();
    onEnd();
  }

  return (
    <>
      <Intro
        title="History holds only what was heard"
        lead="Cut a voice assistant off, and a naive app still tells the model that it said everything. floorkeeper keeps just the words that reached you."
        steps={[
          "Pick “Plan a day in Lisbon”, or type or speak.",
          "While the reply plays, press Interrupt or pick another phrase.",
          "Compare the two histories.",
        ]}
      />
      <div className="columns">
        <Conversation
          rig={rig}
          setup={setup}
          settings={settings}
          steps={steps}
          canPlayAloud={canPlayAloud}
          problem={problem}
          onRestart={restart}
        />
        <Comparison session={rig.session} steps={steps} />
      </div>
      {setup.speech && <Waveform replies={replies} />}
      <div className="columns">
        <FaultSwitches faults={settings.faults} onChange={(faults) => rig.configure({ faults })} />
        <Waterfall steps={steps} />
      </div>
      <Inspector live={rows} toFile={() => rig.toFile(steps)} />
    </>
  );
}
