import { Component, type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { Problem } from "./controls.js";
import { describeError } from "./server.js";

export function Intro({ title, lead, steps = [] }: { title: string; lead: ReactNode; steps?: string[] }) {
  return (
    <div className="intro">
      <div>
        <h1>{title}</h1>
        <p>{lead}</p>
      </div>
      {steps.length > 0 && (
        <ol aria-label="Try it">
          {steps.map((step) => (
            <li key={step}>{step}</li>
          ))}
        </ol>
      )}
    </div>
  );
}

interface CardProps {
  title: string;
  /** Stands at the end of the title's line. */
  aside?: ReactNode;
  className?: string;
  children: ReactNode;
}

export function Card({ title, aside, className = "", children }: CardProps) {
  const id = useId();
  return (
    <section className={`card ${className}`} aria-labelledby={id} tabIndex={-1}>
      <div className="card-head">
        <h2 id={id}>{title}</h2>
        {aside}
      </div>
      {children}
    </section>
  );
}

interface ScrollerProps {
  label: string;
  /** `log` has screen readers announce what is added. */
  role?: "log" | "group";
  className: string;
  /** When this takes a new value, the end is shown even if the reader has scrolled up. */
  jumpOn?: string;
  children: ReactNode;
}

/** Keeps its `aria-current` item in sight. Without one it follows its end, until the reader scrolls up. */
export function Scroller({ label, role = "group", className, jumpOn, children }: ScrollerProps) {
  const ref = useRef<HTMLDivElement>(null);
  const last = useRef({ top: 0, current: null as HTMLElement | null, jumpOn });
  useLayoutEffect(() => {
    const box = ref.current;
    if (!box) return;
    const current = box.querySelector<HTMLElement>("[aria-current=step]");
    const end = box.scrollHeight - box.clientHeight;
    const isJump = jumpOn !== undefined && jumpOn !== last.current.jumpOn;
    if (current) {
      if (current !== last.current.current) box.scrollTop = current.offsetTop - box.clientHeight / 2;
    } else if (last.current.current || isJump || box.scrollTop >= Math.min(last.current.top, end) - 8) {
      box.scrollTop = end;
    }
    last.current = { top: end, current, jumpOn };
  });
  return (
    // biome-ignore lint/a11y/useAriaPropsSupportedByRole: both roles take a label
    <div
      ref={ref}
      role={role}
      aria-label={label}
      aria-live={role === "log" ? "polite" : undefined}
      tabIndex={0}
      className={`scroller ${className}`}
    >
      {children}
    </div>
  );
}

/** Shows what its children threw, such as the refusal of an id from the address. React would leave the page blank. */
export class Boundary extends Component<{ children: ReactNode }, { problem?: string }> {
  override state: { problem?: string } = {};

  static getDerivedStateFromError = (error: unknown) => ({ problem: describeError(error) });

  override render() {
    if (!this.state.problem) return this.props.children;
    const start = new URLSearchParams(location.search);
    start.delete("dm");
    return (
      <div className="row">
        <Problem>{`This cannot be shown: ${this.state.problem}.`}</Problem>
        <a href={`?${start}`}>Start over</a>
      </div>
    );
  }
}
