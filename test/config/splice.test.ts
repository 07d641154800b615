import { expect, test } from "vitest";
import { removeTableLines } from "../../src/config/toml/splice.ts";
import { editHarness } from "../../src/features/harnesses/config/edit.ts";

test("a table's lines go however it is spelt, and what only looks like it stays, with the byte-order mark", () => {
  const ours = '[ servers . "radar" ] # Ours.\r\nargs = [\r\n  ["a"],\r\n]\r\n';
  const theirs = '# Mine.\r\n\r\n[other]\r\ntext = """\r\n[servers.radar]\r\n"""\r\n';
  const text = `\uFEFF${ours}${theirs}[servers.radar.tools]\r\nx = 1`;
  expect(removeTableLines(text, ["servers", "radar"])).toBe(`\uFEFF${theirs}`);
});

test("a harness can be edited while one of its lists holds a table", () => {
  const text = '[harness.a]\nharness = "pi"\nargs = [{ x = 1 }]\n';
  expect(editHarness(text, "a", { model: "m" }, {})).toBe(`${text}model = "m"\n`);
});

test("in a file with both kinds of line end, no line's end changes", () => {
  const text = '[harness.a]\nharness = "pi"\r\n';
  expect(editHarness(text, "a", { model: "m" }, {})).toBe(`${text}model = "m"\r\n`);
});
