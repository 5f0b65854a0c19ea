// Model checks both reducers: `npm run model-check` for the deep bounds, and `-- quick` for those of `npm test`.
import { run } from "./lib/run.mjs";

const build = ["--manifest-path=verify/Cargo.toml", "--package=model", "--locked", "--release"];
run("cargo", ["run", "--quiet", ...build, "--", process.argv[2] ?? "deep"], { stdio: "inherit" });
