// Rows that this release cannot read. A newer one may have written them, so they are reported once and left alone.
import { FloorkeeperError } from "../core/error.js";
import { isAwaited } from "../dm/effects/job.js";
import { type Placed, withPiece } from "../dm/message.js";
import { view } from "../dm/pure.js";
import type { Settings } from "../dm/settings.js";
import { readMessage } from "../dm/stored.js";
import { type FreeJob, nameOf } from "./tables/jobs.js";
import type { ConversationKey, ConversationRow, MessageRow } from "./tables/rows.js";

/** Background work passes such a row over for this long, and then sees whether it has been repaired. */
const SKIP_MS = 60_000;

/** Whoever catches this need not report it: that was done when the row was first found. */
export class UnreadableRow extends FloorkeeperError {
  constructor(row: string, cause: unknown) {
    super(
      "invalid_state",
      row,
      `cannot be read: ${cause instanceof FloorkeeperError ? cause.message : "is malformed"}`,
    );
  }
}

const joined = ({ position, message, pieces }: MessageRow): Placed => ({
  position,
  message: (pieces ?? []).reduce(withPiece, message),
});

type WithHead = Omit<ConversationRow, "version">;
export type RowChecks = ReturnType<typeof createRowChecks>;

export function createRowChecks({ clock, report }: Settings) {
  /** When each row was last found unreadable. A conversation is named by its instance. */
  const failedAt = new Map<string, number>();

  function problemOf(name: string, row: string, { conversationId }: ConversationKey, read: () => unknown) {
    try {
      read();
      failedAt.delete(name);
      return undefined;
    } catch (cause) {
      const problem = new UnreadableRow(row, cause);
      if (!failedAt.has(name)) report(problem, { source: "storage", conversationId });
      failedAt.set(name, clock.now());
      return problem;
    }
  }

  const headProblem = (row: WithHead) =>
    problemOf(row.instance, "the conversation", row, () => {
      view(row.head.state);
      if (!Number.isInteger(row.head.messageCount)) throw new TypeError();
    });

  const messageProblem = (key: ConversationKey, { position, message }: Placed) =>
    problemOf(`${key.instance} at ${position}`, `the message at position ${position}`, key, () =>
      readMessage(message, "message"),
    );

  return {
    /** Throws unless the conversation can be read, and with it the message that was found. */
    require(row: WithHead & { found?: Placed | null }): void {
      const problem = headProblem(row) ?? (row.found && messageProblem(row, row.found));
      if (problem) throw problem;
    },

    isReadable: (row: WithHead) => !headProblem(row),

    isReadableJob: (free: FreeJob) =>
      !headProblem(free) &&
      !problemOf(nameOf(free), `the job ${free.version}`, free, () => isAwaited(free.job, free.head.state)),

    /** The messages that can be read, each with its whole text so far. */
    readable: (key: ConversationKey, rows: readonly MessageRow[]): Placed[] =>
      rows.filter((row) => !messageProblem(key, row)).map(joined),

    /** The rows that a query for work should leave out, so that they cannot fill its batch. */
    skipped: () => [...failedAt].flatMap(([name, at]) => (clock.now() - at < SKIP_MS ? name : [])),
  };
}
