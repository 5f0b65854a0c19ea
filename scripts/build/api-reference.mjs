// The pages of `docs/api`: one for each entry point, from the declarations that the package publishes, and the tables.
import { join } from "node:path";
import { Node, Project, SyntaxKind } from "ts-morph";
import { root } from "../lib/run.mjs";
import { optionsPage } from "./api-options.mjs";
import { statusesPage } from "./api-statuses.mjs";
import { entryPoints } from "./flavours.mjs";
import { page } from "./markdown.mjs";

export const referenceFolder = join(root, "docs/api");
const published = join(root, "pkg/esm").replaceAll("\\", "/");

/** @param {string} entry */
const pageOf = (entry) => `${entry.replace("/", "-")}.md`;

/** A declaration with its doc comment. @param {Node} node */
function source(node) {
  const statement = Node.isVariableDeclaration(node) ? node.getVariableStatementOrThrow() : node;
  return statement
    .getText({ includeJsDocComments: true })
    .replace(/^(export )?(declare )?/gm, "")
    .replace(/\/\*\*\n *\* (.*)\n *\*\//g, "/** $1 */")
    .replace(/; (\/\*\*.*\*\/)\n */g, ";\n    $1\n    ");
}

/** The package's own top-level declarations that `node` names. @param {Node} node */
function mentions(node) {
  return node
    .getDescendantsOfKind(SyntaxKind.Identifier)
    .map((name) => name.getSymbol())
    .flatMap((symbol) => (symbol?.getAliasedSymbol() ?? symbol)?.getDeclarations() ?? [])
    .filter(
      (found) => Node.isSourceFile(found.getParent()) && found.getSourceFile().getFilePath().startsWith(published),
    );
}

/** @param {string} name @param {Node[]} nodes */
const section = (name, nodes) => `### ${name}\n\n\`\`\`typescript\n${nodes.map(source).join("\n")}\n\`\`\`\n`;

/** @param {Node} node */
const nameOf = (node) => node.getSymbolOrThrow().getName();

/** @param {Node[]} nodes */
const isType = (nodes) => nodes.some((node) => Node.isInterfaceDeclaration(node) || Node.isTypeAliasDeclaration(node));

/** Gives the text of each page by its file name. */
export function apiReference() {
  const project = new Project({ compilerOptions: { module: 199, skipLibCheck: true, types: [] } });
  const entries = entryPoints().map((entry) => ({
    entry,
    exports: [...project.addSourceFileAtPath(join(published, entry, "index.d.ts")).getExportedDeclarations()].sort(
      ([a], [b]) => a.localeCompare(b, "en"),
    ),
  }));
  const exported = new Set(
    entries.flatMap(({ exports }) => exports.flatMap(([, nodes]) => /** @type {Node[]} */ (nodes))),
  );
  const pages = new Map();
  for (const { entry, exports } of entries) {
    /** @type {Set<Node>} */
    const reached = new Set(exports.flatMap(([, nodes]) => nodes));
    for (const node of reached) for (const found of mentions(node)) if (!exported.has(found)) reached.add(found);
    const unexported = [...reached].filter((node) => !exported.has(node));
    const groups = {
      "Functions and classes": exports
        .filter(([, nodes]) => !isType(nodes))
        .map(([name, nodes]) => section(name, nodes)),
      Types: exports.filter(([, nodes]) => isType(nodes)).map(([name, nodes]) => section(name, nodes)),
      "Types that are used but not exported": [...new Set(unexported.map(nameOf))].sort().map((name) =>
        section(
          name,
          unexported.filter((node) => nameOf(node) === name),
        ),
      ),
    };
    const body = Object.entries(groups).flatMap(([title, all]) => (all.length > 0 ? [`## ${title}\n`, ...all] : []));
    pages.set(pageOf(entry), page(`floorkeeper/${entry}`, body));
  }
  const find = (/** @type {string} */ from, /** @type {string} */ name) =>
    new Map(entries.find(({ entry }) => entry === from)?.exports).get(name)?.[0];
  pages.set("options.md", optionsPage(find)).set("statuses.md", statusesPage());
  const index = entries.map(({ entry }) => `- [\`floorkeeper/${entry}\`](${pageOf(entry)})\n`).join("");
  const intro = `\`npm run api\` generates these pages from the published declarations. They are also the report of the public API:
\`npm test\` fails if the package differs from them. A type that a page uses and does not list is exported by
\`floorkeeper/voice\` or \`floorkeeper/dm\`.

[Options](options.md) and [Statuses, errors and limits](statuses.md) are tables for look-up. Each entry point has a page:`;
  return pages.set("README.md", `# API reference\n\n${intro}\n\n${index}`);
}
