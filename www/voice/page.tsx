import { useEffect, useMemo, useState } from "react";
import { Inspector } from "../inspector/inspector.js";
import type { VoiceStep } from "../inspector/log.js";
import { Intro } from "../shared/intro.js";
import type { Setup } from "../shared/setup.js";
import { Comparison } from "./comparison.js";
import { Conversation } from "./conversation.js";
import { FaultSwitches } from "./fault-switches.js";
import { createRig, DEFAULTS } from "./rig.js";
import { Waterfall } from "./waterfall.js";

export function VoicePage({ setup }: { setup: Setup }) {
  const [steps, setSteps] = useState<VoiceStep[]>([]);
  const [settings, onSettings] = useState(DEFAULTS);
  const [problem, setProblem] = useState<string>();
  const [rig] = useState(() => {
    function onStep(step: VoiceStep) {
      setSteps((earlier) => [...earlier, step]);
      if (step.effects.some(({ type }) => type === "GENERATE" || type === "SPEAK")) setProblem(undefined);
    }
    return createRig(setup, { onSettings, onStep, onProblem: setProblem });
  });
  const log = useMemo(() => ({ reducer: "voice" as const, steps }), [steps]);
  const hasVoices = useVoices();
  useEffect(() => rig.configure({ isAloud: hasVoices }), [rig, hasVoices]);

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
        <Conversation rig={rig} settings={settings} hasVoices={hasVoices} model={setup.model} problem={problem} />
        <Comparison session={rig.session} steps={steps} />
      </div>
      <div className="columns">
        <FaultSwitches faults={settings.faults} onChange={(faults) => rig.configure({ faults })} />
        <Waterfall steps={steps} />
      </div>
      <Inspector live={log} toFile={() => rig.toFile(steps)} />
    </>
  );
}

/** Browsers load their voices late, and some have none. */
function useVoices(): boolean {
  const [hasVoices, setHasVoices] = useState(false);
  useEffect(() => {
    const look = () => setHasVoices(speechSynthesis.getVoices().length > 0);
    if (!("speechSynthesis" in window)) return;
    look();
    speechSynthesis.addEventListener("voiceschanged", look);
    return () => speechSynthesis.removeEventListener("voiceschanged", look);
  }, []);
  return hasVoices;
}
