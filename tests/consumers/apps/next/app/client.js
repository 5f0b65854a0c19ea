"use client";
import * as dm from "floorkeeper/dm";
import * as voice from "floorkeeper/voice";
import { useEffect, useState } from "react";
import { runScenario } from "../../scenario.mjs";

export function Client() {
  const [outcome, setOutcome] = useState("");
  useEffect(() => void runScenario(voice, dm).then(setOutcome), []);
  return <output id="client">{outcome}</output>;
}
