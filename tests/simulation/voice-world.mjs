import assert from "node:assert/strict";
import { createRecorder, createVirtualClock } from "floorkeeper/testing";
import { createVoiceSession } from "floorkeeper/voice";
import { createMemoryStorage } from "../support/memory-storage.mjs";
import { createOracle } from "./voice-oracle.mjs";
import { planVoice } from "./voice-plan.mjs";
import { createStage, sentence } from "./voice-stage.mjs";

const RECOVERIES = { retry_model: "retryModel", retry_speech: "retrySpeech", show_text: "showText" };
/** Longer than every deadline of a turn together. */
const QUIET_MS = 300_000;

/** The world around any coordinator that `create` makes. */
export const voiceWorld = (create) => ({ name: "voice", plan: planVoice, play: (steps) => play(create, steps) });

export const world = voiceWorld(createVoiceSession);

async function play(create, steps) {
  const setup = steps.find((step) => step.do === "configure") ?? {};
  const [clock, oracle, storage] = [createVirtualClock(), createOracle(), createMemoryStorage()];
  const counts = { events: 0 };
  const objections = [];
  let spokenYeses = 0;
  let hasLeft = false;

  function count(name) {
    counts[name] = (counts[name] ?? 0) + 1;
  }

  function guard(check) {
    try {
      return check();
    } catch (error) {
      objections.push(error);
    }
  }

  const { script, ports, line, intact, listen } = createStage({ clock, oracle, setup, guard, count });

  function observe(observation) {
    guard(() => oracle.judgeLog(observation));
    const { kind, from, to, failureReason } = observation;
    if (kind === "rejection") count("rejections");
    if (kind === "transition" && from !== to && /complete|aborted|failed/.test(to)) count(failureReason ?? to);
  }

  function confirmBySpeech(text, { callId }) {
    if (text !== "yes") return text === "no" ? "decline" : undefined;
    guard(() => assert.ok(spokenYeses-- > 0, "one yes confirmed two calls"));
    oracle.confirmed(callId);
    count("spoken confirmations");
    return "confirm";
  }

  function open() {
    const opened = create({
      ...ports,
      clock,
      storage,
      observe,
      confirmBySpeech,
      context: { system: false },
      options: { bargeIn: setup.bargeIn, backchannels: ["mm-hm"] },
      speculation: setup.stableMs && { stableMs: setup.stableMs, isConsequential: (text) => text.includes("pay") },
      record: createRecorder({ redact: false, write: (entry) => entry.startsWith('{"format"') || counts.events++ }),
      // The scripted faults throw plain errors. Anything else is the coordinator's own.
      onError: (error) => error.constructor === Error || objections.push(error),
    });
    line.isDown = false;
    opened.start();
    return opened;
  }

  let session = open();
  /** Runs a control that opens a turn, and tells the oracle before any port hears of it. */
  function opening(note, control) {
    const { complete } = ports.model;
    ports.model.complete = (request) => {
      note(request.turnId);
      return complete(request);
    };
    control();
    ports.model.complete = complete;
  }

  const acts = {
    configure() {},
    wait: ({ ms }) => clock.advance(ms),
    fail: ({ port, fault }) => script.failNext(port, fault),
    speak({ id, intent, length, isRevised }) {
      const final = `${intent} ${sentence(`u${id}`, length)}`;
      script.speak(isRevised ? `${intent} ${sentence(`p${id}`, length)}` : final, { final });
    },
    answer({ text }) {
      if (text === "yes") spokenYeses++;
      script.speak(text);
    },
    type({ id, intent }) {
      const text = `${intent} ${sentence(`u${id}`, 2)}`;
      oracle.final("typed", text, !line.isDown && !hasLeft);
      opening(
        (turnId) => oracle.final(turnId, text, true),
        () => session.say(text),
      );
    },
    press({ control }) {
      if (control === "start") line.isDown = false;
      hasLeft ||= control === "leave";
      opening(oracle.greeting, session[control]);
    },
    recover({ choice }) {
      const { actions, turnId } = session.getView();
      const offered = actions.filter((action) => action in RECOVERIES);
      const action = offered[choice % offered.length];
      if (!action) return;
      if (action === "show_text") oracle.shown(turnId);
      assert.equal(session[RECOVERIES[action]]().rejected, undefined, `${action} was offered and then rejected`);
      count(action);
    },
    decide({ allows }) {
      const callId = session.getView().confirmations[0]?.callId;
      if (callId && allows) oracle.confirmed(callId);
      if (callId) session[allows ? "confirmTool" : "declineTool"](callId);
    },
    forget({ back }) {
      const turnId = session.getView().transcript.at(-1 - back)?.id;
      if (!turnId) return;
      intact.delete(turnId);
      oracle.forgot(turnId);
      session.forget(turnId);
      count("forgotten");
    },
    storage({ isBroken }) {
      storage.isBroken = isBroken;
    },
    reload() {
      storage.isBroken = false;
      session.close();
      session = open();
      count("reloads");
    },
  };

  async function perform(step) {
    await acts[step.do](step);
    await clock.advance(0);
    listen();
    if (objections.length > 0) throw objections[0];
    const { actions, turnId } = session.getView();
    oracle.judgeContext(session.context(), actions.includes("interrupt") && turnId);
    if (storage.isBroken || !/forget|reload/.test(step.do)) return;
    await session.saved();
    oracle.judgeStored(storage.load());
  }

  try {
    for (const step of steps) await perform(step);
    await perform({ do: "storage", isBroken: false });
    await perform({ do: "wait", ms: QUIET_MS });
    oracle.judgeStored(storage.load());
    assert.equal(session.getView().floor, "nobody", "a turn is open for ever");
    assert.deepEqual(storage.load()?.turns ?? {}, session.snapshot().turns, "the storage differs from the session");
  } finally {
    session.close();
  }
  assert.deepEqual([clock.pendingTimers(), script.isListening()], [0, false], "a timer or the microphone is left");
  return counts;
}
