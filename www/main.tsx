import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { CallPage } from "./call/page.js";
import { DeskPage } from "./dm/desk-page.js";
import { DrillsPage } from "./drills/page.js";
import { Boundary } from "./shared/layout.js";
import type { Setup } from "./shared/server.js";
import { VoicePage } from "./voice/page.js";

const PAGES = [
  { name: "call", title: "Call", Page: CallPage },
  { name: "voice", title: "Voice", Page: VoicePage },
  { name: "desk", title: "Agent desk", Page: DeskPage },
  { name: "drills", title: "DM drills", Page: DrillsPage },
] as const;

const page = PAGES.find(({ name }) => name === new URLSearchParams(location.search).get("page")) ?? PAGES[0];
const setup: Setup = await (await fetch("/api/setup")).json();
document.title = `${page.title} · floorkeeper demo`;

createRoot(document.getElementById("app") as HTMLElement).render(
  <StrictMode>
    <header>
      <strong>floorkeeper</strong>
      <nav aria-label="Demos">
        {PAGES.map(({ name, title }) => (
          <a key={name} href={`?page=${name}`} aria-current={name === page.name ? "page" : undefined}>
            {title}
          </a>
        ))}
      </nav>
    </header>
    <main>
      <Boundary>
        <page.Page setup={setup} />
      </Boundary>
    </main>
  </StrictMode>,
);
