import fc from "fast-check";
import { expect, test } from "vitest";
import { readScreen } from "../../src/model/screen/read.ts";
import { parseSaved, savedText, stylesOf } from "../../src/model/screen/saved.ts";
import { screenFromCapture } from "../../src/model/screen/styled.ts";
import { RECORDINGS } from "./recorded.ts";

const savedAndRead = (screen) => parseSaved(savedText(screen, stylesOf(screen))).screen;

test("every recording reads the same once it has been saved", () => {
  for (const { name, spec, screen } of RECORDINGS)
    expect(readScreen(spec, savedAndRead(screen)), name).toEqual(readScreen(spec, screen));
});

test("a saved screen keeps its faint text and its backgrounds, whatever its rows say", () => {
  const styles = ["2", "22", "7", "0", "44", "48;5;2", "49"].map((code) => `\x1b[${code}m`);
  const piece = fc.constantFrom(
    ...styles,
    "ab",
    " ",
    "e\u0301",
    "漢",
    "\n",
    "\n--- saved by radar agent explain ---\n{}\n",
  );
  const cells = ({ title, lines, solidLines, backgroundAt }) => [
    title,
    lines.map((line, row) => [line, solidLines[row], line.split("").map((_, index) => backgroundAt(row, index))]),
  ];
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
      const screen = screenFromCapture("a title", `${pieces.join("")}end`);
      expect(cells(savedAndRead(screen))).toEqual(cells(screen));
    }),
    { seed: 1, numRuns: 200 },
  );
});
