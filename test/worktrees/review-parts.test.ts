import fc from "fast-check";
import { expect, test } from "vitest";
import { PatchReader } from "../../src/features/worktrees/daemon/review/patch-reader.ts";
import { languageOf } from "../../src/features/worktrees/dashboard/review/languages.ts";
import { styledRows } from "../../src/features/worktrees/dashboard/review/painter.ts";
import { loadHighlighter, within } from "../../src/features/worktrees/dashboard/review/syntax.ts";
import { changedWords, wordsOf } from "../../src/features/worktrees/dashboard/review/words.ts";
import { anchorAt, findLine } from "../../src/features/worktrees/model/anchor.ts";
import { patchLines } from "../../src/model/diff.ts";
import { editorArguments } from "../../src/system/editor.ts";
import { shown } from "../../src/terminal/shown.ts";
import { sanitise } from "../../src/terminal/text.ts";

const SEEDED = { seed: 21, numRuns: 100 };
const PIECES = [
  "a",
  " ",
  "\t",
  "é",
  "e\u0301",
  "日",
  "👩‍💻",
  "\x1b[2J",
  "\u202e",
  "\r",
  "\u200b",
  "\ud800",
  "<b>",
  "&amp;",
];
const text = fc.array(fc.constantFrom(...PIECES, '"', "/*", "`${", "if ", "12")).map((pieces) => pieces.join(""));
const slices = (line, ranges) => ranges.map(([start, end]) => line.slice(start, end));

test("what a terminal would hide or obey is shown as text", () => {
  const { text: line, escapes } = shown("a\u202eb\x1b[2J\u200b\u{e0041}\r 👩‍💻");
  expect(line).toBe("a‹U+202E›b^[[2J‹U+200B›‹U+E0041›^M 👩‍💻");
  expect(slices(line, escapes)).toEqual(["‹U+202E›", "^[", "‹U+200B›", "‹U+E0041›", "^M"]);
  expect(shown("x".repeat(1e6)).text).toMatch(/^x{2000}‹998000 more characters›$/);
  fc.assert(
    fc.property(text, (raw) => sanitise(shown(raw).text) === shown(raw).text),
    SEEDED,
  );
});

test("colour never changes the text", async () => {
  const highlight = await loadHighlighter(languageOf("src/a.ts"));
  const lines = ["if (a < 1) /* <&>", 'b */ f("x&y");'];
  expect(highlight([lines])[0].map((ranges, at) => slices(lines[at], ranges))).toEqual([
    ["if", "1", "/* <&>"],
    ["b */", "f", '"x&y"'],
  ]);
  fc.assert(
    fc.property(text, fc.integer({ min: 1, max: 30 }), (raw, columns) => {
      const line = shown(raw).text;
      const layers = highlight([[line]])[0][0].map(([start, end], fg) => [start, end, { fg }]);
      const spans = styledRows(line, columns, {}, layers).flat();
      expect(spans.map((one) => one.text).join("")).toBe(line);
    }),
    SEEDED,
  );
});

test("a pattern that would run for ever is stopped", () => {
  expect(within(20, () => /(a+)+$/.test(`${"a".repeat(60)}!`))).toBeNull();
  expect(within(5000, () => 1)).toBe(1);
});

test("changed words are marked against the line that they replace", () => {
  const lines = patchLines("@@ -1 +1,2 @@\n-return sum(a, b);\n+// Multiply\n+return product(a, c);\n", []);
  const textOf = (at) => lines[at].text.slice(1);
  expect([1, 2, 3].map((at) => slices(textOf(at), wordsOf(lines, at, textOf)))).toEqual([
    ["sum", "b"],
    [],
    ["product", "c"],
  ]);
  expect(changedWords("a ".repeat(1000), "b,".repeat(1000))).toBeNull();
});

test("a comment finds its line among doubles, and never settles on another", () => {
  const [f, g] = ["f", "g"].map((name) => [`function ${name}() {`, `${name}1;`, `${name}2;`, "}", "", "", ""]);
  const anchor = anchorAt([...f, ...g], 11, "}");
  expect(findLine([...g, ...f], anchor)).toBe(4);
  expect(findLine(["", "", "", "", "", "", "", ...f], anchor)).toBeNull();
  fc.assert(
    fc.property(fc.nat(20), fc.array(fc.constantFrom("}", "", "x;")), (at, added) => {
      const lines = Array.from({ length: 21 }, (_, index) => (index % 3 === 0 ? "}" : `line ${index}`));
      expect(findLine([...added, ...lines], anchorAt(lines, at + 1, lines[at]))).toBe(added.length + at + 1);
    }),
    SEEDED,
  );
});

test.each([
  ["nvim -u NONE", ["+7", "/a b"]],
  ["env TERM=xterm /usr/bin/emacsclient -t", ["+7", "/a b"]],
  ["'/Applications/My Tools/code' --wait", ["--goto", "/a b:7"]],
  ["hx", ["/a b:7"]],
  ["idea --wait", ["--line", "7", "/a b"]],
  ["mine --like vim", ["/a b"]],
])("%s is given a line in its own way", (editor, given) => {
  expect(editorArguments(editor, "/a b", 7)).toEqual(given);
});

test("a patch is split into the same parts, wherever its chunks end", () => {
  const part = (name, text) => `diff --git a/${name} b/${name}\n+${text}\n`;
  const link = part("link", "plain") + part("link", "a");
  const list = [":1 1 a b M", "é", ":1 2 a b T", "link", ":1 1 a b R90", "old", "new", "", ""].join("\0");
  const output = Buffer.from(list + part("é", "diff --git 🚀") + link + part("new", "last"));
  for (let size = 1; size <= output.length; size++) {
    const parts = [];
    const reader = new PatchReader((...one) => parts.push(one));
    for (let at = 0; at < output.length; at += size) reader.push(output.subarray(at, at + size));
    reader.end();
    expect(parts).toEqual([
      ["é", part("é", "diff --git 🚀")],
      ["link", link],
      ["new", part("new", "last")],
    ]);
  }
});
