// `node metro.cjs ENTRY OUT`, in the React Native example: bundles ENTRY with React Native's own Metro settings.
const { createRequire } = require("node:module");
const { join } = require("node:path");

const fromExample = createRequire(join(process.cwd(), "package.json"));
const { runBuild } = fromExample("metro");
const { getDefaultConfig, mergeConfig } = fromExample("@react-native/metro-config");

const [entry, out] = process.argv.slice(2);
const config = mergeConfig(getDefaultConfig(process.cwd()), {
  // The entries live outside the example, and take their packages from it.
  watchFolders: ["examples/react-native", "tests", "bench", "target/hermes"].map((folder) =>
    join(__dirname, "../..", folder),
  ),
  resolver: { nodeModulesPaths: [join(process.cwd(), "node_modules")], useWatchman: false },
  // React Native's console and its start-up code call native modules.
  serializer: { getPolyfills: () => [], getModulesRunBeforeMainModule: () => [] },
  reporter: { update() {} },
  maxWorkers: 1,
});

// The `default` profile also lowers classes, which the published VM cannot parse.
runBuild(config, { entry, out, platform: "android", dev: false, minify: true, unstable_transformProfile: "default" });
