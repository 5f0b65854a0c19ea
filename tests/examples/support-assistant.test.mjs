import { test } from "node:test";
import { followTutorial } from "../support/tutorial.mjs";
import { checkSupportAssistant } from "./support-assistant.mjs";

test("Getting started, followed word for word against the tarball, gives an assistant that types, talks and hands over", (t) =>
  checkSupportAssistant(t, followTutorial("getting-started")));
