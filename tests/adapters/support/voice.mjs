// What the tests of the voice adapters share: a real session on a virtual clock.
import { createVirtualClock } from "floorkeeper/testing";
import { createVoiceSession } from "floorkeeper/voice";

/** @param {import("node:test").TestContext} t @param {import("floorkeeper/voice").VoiceSessionConfig} [config] */
export function openSession(t, config) {
  const clock = createVirtualClock();
  /** @type {import("floorkeeper/adapters/matrix").AdapterReport[]} */
  const reports = [];
  const session = createVoiceSession({ clock, ...config });
  t.after(session.close);
  return {
    clock,
    session,
    reports,
    /** @param {(typeof reports)[number]} report */
    report: (report) => void reports.push(report),
    problems: () => reports.map(({ problem, subject, detail }) => [problem, subject, detail].join(" ").trim()),
    /** What the model would be reseeded with. */
    history: () => session.context({ system: false }).map(({ role, content }) => `${role}: ${content}`),
    phases: () => session.getView().transcript.map(({ phase }) => phase),
  };
}
