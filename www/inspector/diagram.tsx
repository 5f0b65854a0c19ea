import type { Layout } from "./diagrams.js";

export function Diagram({ layout, lit }: { layout: Layout; lit: string | undefined }) {
  const { height, states, group, arrows } = layout;
  return (
    <svg className="diagram" viewBox={`0 0 380 ${height}`} role="img" aria-label={`State diagram: ${lit ?? "no turn"}`}>
      <marker id="head" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="6" markerHeight="6" orient="auto">
        <path d="M0 0 8 4 0 8z" />
      </marker>
      <rect className="group" x="6" y={group.top} width="164" height={group.bottom - group.top} rx="12" />
      <text x="160" y={group.top + 16} textAnchor="end">
        {group.label}
      </text>
      {arrows.map(([path, label, x, y]) => (
        <g key={path}>
          <path className="arrow" d={path} markerEnd="url(#head)" />
          <text x={x} y={y}>
            {label}
          </text>
        </g>
      ))}
      {Object.entries(states).map(([state, [x, y]]) => (
        <g key={state} className={state === lit ? "state lit" : "state"}>
          <rect x={x - 64} y={y - 14} width="128" height="28" rx="14" />
          <text x={x} y={y + 4} textAnchor="middle">
            {state}
          </text>
        </g>
      ))}
    </svg>
  );
}
