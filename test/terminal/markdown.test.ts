import fc from "fast-check";
import { expect, test } from "vitest";
import { markdownLines, markdownRows } from "../../src/terminal/markdown/render.ts";
import { lineWidth, span } from "../../src/terminal/spans.ts";
import { sanitise } from "../../src/terminal/text.ts";
import { wrapLine } from "../../src/terminal/wrap-line.ts";

const INKS = { heading: { bold: true }, subtle: { fg: 8 }, accent: { fg: 6 } };
const textOf = (line) => line.map(({ text }) => text).join("");
const shown = (text, width = 40) => markdownLines(text, width, INKS).map((line) => textOf(line).trimEnd());
const styleOf = (text, word) =>
  markdownLines(text, 80, INKS)
    .flat()
    .find((one) => one.text === word)?.style;

test("blocks are laid out without their marks", () => {
  const text =
    "# Title\nSome **bold** text that is long enough\n\n9. nine\n10. ten\n    - inner\n\n> quoted\n\n- [x] done\n- [ ] not\n\n---";
  expect(shown(text, 20)).toEqual([
    ...["Title", "", "Some bold text that", "is long enough", ""],
    ...[" 9. nine", "10. ten", "    ◦ inner", "", "▎ quoted", "", "[x] done", "[ ] not", "", "─".repeat(20)],
  ]);
});

test("emphasis nests, and a link shows where it leads", () => {
  expect(styleOf("**a *b* `c`**", "b")).toEqual({ bold: true, italic: true });
  expect(styleOf("**a *b* `c`**", "c")).toEqual({ bold: true, fg: 6 });
  expect(shown("[docs](https://a.example) https://b.example <b>x</b> a &amp; `&amp;` ~~no~~", 80)).toEqual([
    "docs (https://a.example) https://b.example <b>x</b> a & &amp; ~~no~~",
  ]);
});

test("a code block keeps its text, and marks the lines that go on", () => {
  const rows = markdownRows("```make x\nall:\n\techo *a* 0123456789\n```", 16, INKS);
  expect(rows.map(({ line }) => textOf(line))).toEqual(["╭ make", "│ all:", "│     echo *a* 0", "│↳123456789", "╰"]);
  expect(rows[2].code).toEqual({ language: "make", text: "all:\n\techo *a* 0123456789" });
});

test("a table lines up wide characters, and becomes records where it is too narrow", () => {
  const table = "| Name | Count |\n|---|--:|\n| 日本語 | 7 |\n| b | 1200 |";
  expect(shown(table)).toEqual(["Name   │ Count", "───────┼──────", "日本語 │     7", "b      │  1200"]);
  expect(shown(table, 12)).toEqual(["Name: 日本語", "Count: 7", "─".repeat(12), "Name: b", "Count: 1200"]);
});

const PIECES = [
  "# ",
  "- ",
  "1. ",
  "> ",
  "```",
  "`",
  "**",
  "_",
  "|",
  "|-|-|",
  "[",
  "](",
  ")",
  "<",
  "\n",
  "\n\n",
  " ",
  "\t",
];
const WORDS = ["word", "日本語", "👩‍💻", "é", "\x1b[31m", "\x1b]52;c;", "\x07", "\u202e", "\r", "&#27;"];

test("whatever the text, rows fit and hold nothing that a terminal would obey", () => {
  const texts = fc.array(fc.constantFrom(...PIECES, ...WORDS), { maxLength: 60, size: "max" });
  fc.assert(
    fc.property(texts, fc.integer({ min: 2, max: 50 }), (pieces, width) => {
      for (const line of markdownLines(pieces.join(""), width, INKS)) {
        expect(lineWidth(line)).toBeLessThanOrEqual(width);
        expect(sanitise(textOf(line))).toBe(textOf(line));
      }
    }),
    { seed: 1, numRuns: 400 },
  );
});

test("wrapping loses only spaces, and each character keeps its style", () => {
  const parts = fc.array(fc.constantFrom("a", "word ", " ", "", "日本語", "averylongwordindeed"), { maxLength: 30 });
  const letters = (line) =>
    line.flatMap(({ text, style }) => [...text.replaceAll(" ", "")].map((one) => one + style.fg));
  fc.assert(
    fc.property(parts, fc.integer({ min: 1, max: 20 }), (texts, width) => {
      const line = texts.map((text, fg) => span(text, { fg }));
      expect(letters(wrapLine(line, width).flat())).toEqual(letters(line));
    }),
    { seed: 1 },
  );
});

test.each([">", "- ", "*a ", "[", "![a]("])("endless %j stays text", (mark) => {
  for (const count of [900, 50_000]) expect(shown(`${mark.repeat(count)} end`).join("")).toMatch(/end$/);
});

test("a short text never makes a huge one", () => {
  const table = `${"|a".repeat(2000)}\n${"|-".repeat(2000)}\n${"x\n".repeat(5000)}`;
  const links = `[a]: https://${"b".repeat(4000)}\n\n${"[a]\n\n".repeat(2000)}`;
  for (const text of [table, links]) expect(shown(text).join("").length).toBeLessThanOrEqual(text.length);
});
