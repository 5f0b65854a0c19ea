// What React Native adds to a bare Hermes, from its own sources. `fetch` is in `network.mjs`.

// The native side provides these before any script runs. There are no native modules here.
globalThis.nativeModuleProxy = {};
globalThis.performance = { now: () => Date.now() };
globalThis.console = { log: globalThis.print, warn: globalThis.print, error: globalThis.print };

globalThis.AbortController =
  require("../../../examples/react-native/node_modules/react-native/src/private/webapis/dom/abort-api/AbortController").AbortController;
