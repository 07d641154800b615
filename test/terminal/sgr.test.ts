import xterm from "@xterm/headless";
import fc from "fast-check";
import { expect, test } from "vitest";
import { styledLines } from "../../src/terminal/sgr.ts";

const CODES = [
  "",
  0,
  1,
  2,
  3,
  4,
  "4:0",
  "4:3",
  7,
  22,
  23,
  24,
  27,
  31,
  39,
  44,
  49,
  92,
  105,
  "38;5;2",
  "48;5;200",
  "38;2;1;0;7",
  "48:2::9:8:7",
  "58;5;1",
];

test("styles are read as an emulator reads them, across lines too", async () => {
  const piece = fc
    .array(fc.constantFrom(...CODES), { minLength: 1, maxLength: 3 })
    .map((codes) => `\x1b[${codes.join(";")}mx`);
  const property = fc.asyncProperty(fc.array(piece, { minLength: 1, maxLength: 8 }), async (pieces) => {
    const terminal = new xterm.Terminal({ cols: 2, rows: 9, allowProposedApi: true });
    await new Promise((resolve) => terminal.write(pieces.join("\r\n"), resolve));
    const number = (colour) => (typeof colour === "string" ? Number.parseInt(colour.slice(1), 16) : (colour ?? -1));
    const read = styledLines(pieces.join("\n")).map(([{ style }]) => [
      number(style.fg),
      number(style.bg),
      ...[style.bold, style.dim, style.italic, style.underline, style.inverse].map(Boolean),
    ]);
    const cells = pieces.map((_, row) => terminal.buffer.active.getLine(row).getCell(0));
    expect(read).toEqual(
      cells.map((cell) => [
        cell.getFgColor(),
        cell.getBgColor(),
        ...[cell.isBold(), cell.isDim(), cell.isItalic(), cell.isUnderline(), cell.isInverse()].map(Boolean),
      ]),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

test("tabs go to every eighth column, however many a row has", () => {
  const textOf = (row) =>
    styledLines(row)[0]
      .map(({ text }) => text)
      .join("");
  expect(textOf("a\x1b[1m漢\t\tb\x1b[0mc\td")).toBe(`a漢${" ".repeat(13)}bc${" ".repeat(6)}d`);
  // Measuring the whole row at each tab would outlast the test.
  expect(textOf("é\u0301\t".repeat(10_000))).toHaveLength(90_000);
});
