// One server process of the load run.
import { createAuthority } from "floorkeeper/server";
import pg from "pg";
import { PROFILES } from "./profiles.mjs";
import { ROUTES, serve } from "./serve.mjs";
import { createWorkloads } from "./workloads.mjs";

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
pool.on("error", () => {});

/** @type {import("./profiles.mjs").Shared} */
const shared = { pool, awaitedReplies: new Map(), calls: { total: 0, now: 0, peak: 0 } };
const authority = await createAuthority(PROFILES[/** @type {keyof typeof PROFILES} */ (process.env.PROFILE)](shared));

serve(authority.handler(ROUTES), createWorkloads(authority, shared));
process.on("SIGTERM", () => authority.close().then(() => process.exit()));
