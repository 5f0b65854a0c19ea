// Runs the cases of tests/conformance. It needs no Node API, so it also runs in browsers and on Hermes.

const show = (value) => JSON.stringify(value);

function expect(holds, message) {
  if (!holds) throw new Error(message);
}

export function freeze(value) {
  if (value && typeof value === "object") Object.values(Object.freeze(value)).forEach(freeze);
  return value;
}

/** `wanted` is a subset of `actual`; arrays match in length, and null means absent. */
function match(actual, wanted, path) {
  const mismatch = () => `${path}: expected ${show(wanted)}, got ${show(actual)}`;
  if (wanted === null || typeof wanted !== "object") return expect((actual ?? null) === wanted, mismatch());
  expect(actual && typeof actual === "object", mismatch());
  expect(!Array.isArray(wanted) || actual.length === wanted.length, mismatch());
  for (const key of Object.keys(wanted)) {
    match(Object.getOwnPropertyDescriptor(actual, key)?.value, wanted[key], `${path}.${key}`);
  }
}

function thrownBy(run) {
  try {
    run();
  } catch (error) {
    return error;
  }
}

function runStep(api, before, [event, wanted = {}], where) {
  if (wanted.throws) {
    match(thrownBy(() => api.step(before, event))?.code, wanted.throws, `${where} error`);
    return before;
  }
  const { state, effects, rejected, ...outcome } = api.step(freeze(before), freeze(event));
  const stored = JSON.parse(show(state));
  match(stored, state, `${where} stored`);
  match(api.restore(stored), stored, `${where} restored`);
  expect(Boolean(rejected) === Boolean(wanted.rejected), `${where}: rejected is ${show(rejected)}`);
  if (rejected) {
    expect(state === before && effects.length === 0, `${where}: a rejection must change nothing`);
    match(rejected, Object.assign({ eventType: event.type }, wanted.rejected), `${where} rejected`);
  }
  const typed = (effect) => (typeof effect === "string" ? { type: effect } : effect);
  if (wanted.effects) match(effects, wanted.effects.map(typed), `${where} effects`);
  if (wanted.outcome) match(outcome, wanted.outcome, `${where} outcome`);
  if (wanted.state) match(state, wanted.state, `${where} state`);
  if (wanted.view) match(api.view(state), wanted.view, `${where} view`);
  if (wanted.erased) expect(!show(state).includes(wanted.erased), `${where}: the state still holds ${wanted.erased}`);
  if (wanted.context) {
    const messages = wanted.context.map((m) => (Array.isArray(m) ? { role: m[0], content: m[1] } : m));
    const system = wanted.contextOptions?.system === false ? [] : [{ role: "system" }];
    match(api.compileContext(state, wanted.contextOptions), system.concat(messages), `${where} context`);
  }
  return stored;
}

/** One `{ name, run }` for each case of a parsed case file. `run` throws if the case fails. */
export function casesOf({ reducer, preludes, cases }, { voice, dm }) {
  const api = reducer === "voice" ? voice : dm;
  return cases.map(({ name, given, options, conversationId = "dm", steps }) => ({
    name: `${reducer}: ${name}`,
    run() {
      let state = reducer === "voice" ? voice.emptySession(options) : dm.initialState(conversationId, options);
      for (const step of given ? preludes[given] : []) state = runStep(api, state, step, `given ${given}`);
      steps.forEach((step, index) => {
        state = runStep(api, state, step, `step ${index + 1} (${step[0].type})`);
      });
    },
  }));
}

/** Runs every case of the parsed files. */
export function runCases(files, modules) {
  const cases = files.flatMap((file) => casesOf(file, modules));
  const failures = cases.flatMap(({ name, run }) => {
    const error = thrownBy(run);
    return error ? [`${name}: ${error.message}`] : [];
  });
  return { passed: cases.length - failures.length, failures };
}
