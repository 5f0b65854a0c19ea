import assert from "node:assert/strict";
import { test } from "node:test";
import * as dm from "floorkeeper/dm";
import * as voice from "floorkeeper/voice";
import { caseFiles } from "../support/case-files.mjs";
import { casesOf, runCases } from "../support/conformance.mjs";

for (const { name, run } of caseFiles.flatMap((file) => casesOf(file, { voice, dm }))) test(name, run);

test("the cases catch a reducer that commits its whole draft", () => {
  const naive = { ...voice, step: (session, event) => voice.step(session, { ...event, heard: 1000 }) };
  assert.match(runCases(caseFiles, { voice: naive, dm }).failures.join(), /only the heard part of a cut reply commits/);
});
