// The references in the manual are made from the code's tables. `npm run docs` writes them afresh.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CONTEXTS, keymapOf } from "../../src/config/keys/keymap.ts";
import { ROOT } from "../support/fleet.ts";
import { code, table, withGenerated } from "./markdown.ts";

function expectCurrent(name, heading, parts) {
  const path = join(ROOT, "docs", name);
  return expect(withGenerated(readFileSync(path, "utf8"), heading, parts)).toMatchFileSnapshot(path);
}

test("the keys in the manual are those of the code", () => {
  const [own, harness] = ["radar", "harness"].map((preset) => keymapOf({ preset }).keymap);
  const listed = ({ keys }) => keys.map(code).join(", ");
  const parts = CONTEXTS.flatMap((context) => {
    const rows = own[context].map((binding, index) => {
      const other = listed(harness[context][index]);
      return [code(binding.action), listed(binding), binding.help, other === listed(binding) ? "" : other];
    });
    const columns = rows.some((row) => row[3]) ? 4 : 3;
    const heading = ["Action", "Keys", "Does", "Harness preset"];
    return [
      `### \`[keys.${context}]\``,
      table(
        heading.slice(0, columns),
        rows.map((row) => row.slice(0, columns)),
      ),
    ];
  });
  return expectCurrent("keys.md", "## Every key", parts);
});
