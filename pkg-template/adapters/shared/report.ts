import type { Shape } from "../../core/shape.js";

/** What an adapter skipped or could not do. It holds no text, so it is safe to log. */
export interface AdapterReport {
  /** The last part of the adapter's import path. */
  adapter: string;
  /** Later releases may add problems. */
  problem: "malformed" | "unknown" | "untrusted" | "lost" | "unsupported" | "provider_error" | "call_failed";
  /** The provider's name for the payload, or the call that failed. */
  subject?: string;
  /** The field at fault, or the provider's error code. */
  detail?: string;
}

/** What every provider adapter takes. */
export interface ReportingConfig {
  /** Hears of each payload that was skipped and each call that failed. Default: `console.warn`. */
  report?(report: AdapterReport): void;
}

export const REPORTING_SHAPE: Shape = { report: "function?" };

export type Reporter = (problem: AdapterReport["problem"], subject?: unknown, detail?: unknown) => void;

/** Providers' names and codes pass. Anything else could be somebody's words. */
const NAME = /^[\w.-]{1,80}$/;

export function nameOf(value: unknown): string | undefined {
  return (typeof value === "string" || typeof value === "number") && NAME.test(`${value}`) ? `${value}` : undefined;
}

export function createReporter(adapter: string, { report }: ReportingConfig): Reporter {
  return (problem, rawSubject, rawDetail) => {
    const [subject, detail] = [nameOf(rawSubject), nameOf(rawDetail)];
    const entry = { adapter, problem, ...(subject && { subject }), ...(detail && { detail }) };
    try {
      if (report) report(entry);
      else console.warn("floorkeeper:", entry);
    } catch (error) {
      console.error("floorkeeper: report threw", error);
    }
  };
}
