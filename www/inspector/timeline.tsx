import type { Replay } from "floorkeeper/testing";
import { Scroller } from "../shared/scroller.js";
import { COLUMNS, type Row, rowAt } from "./rows.js";

/** A log may hold a million events, so the table holds one page of them. */
const PAGE = 100;

/** Working out a replayed step's state is the costly part. */
const rows = new WeakMap<object, Row | undefined>();

export function cachedRow(log: Replay, index: number): Row | undefined {
  const step = log.steps[index];
  if (step && !rows.has(step)) rows.set(step, rowAt(log, index));
  return step && rows.get(step);
}

interface Props {
  log: Replay;
  /** The steps that pass the filter. */
  indexes: number[];
  /** The chosen step. Without one the table follows the newest. */
  cursor: number | undefined;
  onChoose(index: number): void;
}

export function Timeline({ log, indexes, cursor, onChoose }: Props) {
  const columns = COLUMNS[log.reducer];
  const middle = cursor === undefined ? indexes.length : indexes.findLastIndex((index) => index <= cursor);
  const start = Math.max(0, Math.min(middle - PAGE / 2, indexes.length - PAGE));
  if (indexes.length === 0) return <p className="events empty">No events to show yet.</p>;
  return (
    <Scroller label="Events" className="events">
      <table>
        <thead>
          <tr>
            {["Event", "Outcome", ...columns].map((column) => (
              <th key={column} scope="col">
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {indexes.slice(start, start + PAGE).map((index) => {
            const { event, effects, rejection, cells } = cachedRow(log, index) as Row;
            return (
              <tr key={index} className={rejection && "rejected"} aria-current={index === cursor ? "step" : undefined}>
                <th scope="row">
                  {/* The slider and its buttons are the keyboard's way through the steps. */}
                  <button type="button" tabIndex={-1} onClick={() => onChoose(index)}>
                    <small>{index + 1}</small>&nbsp;{event}
                  </button>
                </th>
                <td className="outcome">
                  <b>{rejection ? `Rejected: ${rejection.reason}` : "Accepted"}</b>{" "}
                  <small>{rejection?.meaning ?? effects}</small>
                </td>
                {columns.map((column, at) => (
                  <td
                    key={column}
                    data-label={column}
                    title={column.endsWith(" id") ? `${cells[at] ?? ""}` : undefined}
                  >
                    {cells[at]}
                  </td>
                ))}
              </tr>
            );
          })}
        </tbody>
      </table>
    </Scroller>
  );
}
