import { Button } from "../shared/controls.js";
import { Scroller } from "../shared/layout.js";
import type { Row } from "./rows.js";

/** A log may hold a million events, so the table holds one page of them. */
const PAGE = 100;

/** Where the page around the chosen step starts, and the steps on it. Without a cursor it holds the newest. */
export function pageOf(indexes: number[], cursor: number | undefined) {
  const middle = cursor === undefined ? indexes.length : indexes.findLastIndex((index) => index <= cursor);
  const start = Math.max(0, Math.min(middle - PAGE / 2, indexes.length - PAGE));
  return { start, shown: indexes.slice(start, start + PAGE) };
}

interface Props {
  columns: string[];
  /** The steps that pass the filter. */
  indexes: number[];
  /** A row of a file is absent until it has been worked out. */
  rowAt(index: number): Row | undefined;
  cursor: number | undefined;
  onChoose(index: number): void;
}

export function Timeline({ columns, indexes, rowAt, cursor, onChoose }: Props) {
  const { start, shown } = pageOf(indexes, cursor);
  const later = indexes.length - start - shown.length;
  const more = (count: number, word: string, index = 0) =>
    count > 0 && (
      <Button kind="chip" repeats onClick={() => onChoose(index)}>
        {count.toLocaleString("en")} {word} {count === 1 ? "event" : "events"}
      </Button>
    );
  return (
    <Scroller label="Events" className="events">
      {more(start, "earlier", indexes[start - 1])}
      <table aria-busy={!shown.every(rowAt)}>
        <thead>
          <tr>
            {["Event", "Outcome", ...columns].map((column) => (
              <th key={column} scope="col" data-label={column}>
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((index) => {
            const row = rowAt(index);
            const { event = "…", effects, rejection, cells = [] } = row ?? {};
            return (
              <tr key={index} className={rejection && "rejected"} aria-current={index === cursor ? "step" : undefined}>
                <th scope="row">
                  {/* The slider and its buttons are the keyboard's way through the steps. */}
                  <button type="button" tabIndex={-1} onClick={() => onChoose(index)}>
                    <small>{index + 1}</small>&nbsp;{event}
                  </button>
                </th>
                <td className="outcome">
                  <b>{rejection ? `Rejected: ${rejection.reason}` : row && "Accepted"}</b>{" "}
                  <small>{rejection?.meaning ?? effects}</small>
                </td>
                {columns.map((column, at) => (
                  <td key={column} data-label={column}>
                    {cells[at]}
                  </td>
                ))}
              </tr>
            );
          })}
        </tbody>
      </table>
      {more(later, "later", indexes[start + PAGE])}
    </Scroller>
  );
}
