import { put } from "../core/data.js";
import type { Header, HistoryMessage, Session, Turn } from "../generated/voice.js";

/** Joins the parts of a session. The turns must be in order. */
export function assemble(header: Header, history: HistoryMessage[], ordered: Turn[]): Session {
  const turns: Session["turns"] = {};
  for (const turn of ordered) put(turns, turn.id, turn);
  return { ...header, ...(history.length > 0 && { history }), order: ordered.map((turn) => turn.id), turns };
}
