import type { ReactNode } from "react";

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
