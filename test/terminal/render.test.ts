import xterm from "@xterm/headless";
import fc from "fast-check";
import { expect, test } from "vitest";
import { COVERED, Frame, type Size } from "../../src/terminal/frame.ts";
import { render } from "../../src/terminal/render.ts";
import { span } from "../../src/terminal/spans.ts";
import { type Colour, colourDepth, type Style, styleSequence } from "../../src/terminal/style.ts";
import { isPlain } from "../../src/terminal/text.ts";
import { runs } from "../support/runs.ts";

const SIZE = { width: 12, height: 3 };
const AGREED = ["a", "b", " ", "─", "⣷", "日", "本", "e\u0301"];
// This emulator measures by Unicode 6, so it disagrees with Radar on every one of these.
const DISPUTED = ["⚙️", "👩‍👩‍👧‍👦", "🇯🇵", "👍🏽", "🫠", "1️⃣"];

const colour = fc.option(fc.oneof(fc.nat(255), fc.constant<Colour>("#12ab9f")), { nil: undefined });
const style = fc.record({ fg: colour, bg: colour, bold: fc.boolean(), inverse: fc.boolean() });

/** Each frame draws over a copy of the one before, so that most of their cells agree. */
function frames(glyphs: string[]): fc.Arbitrary<Frame[]> {
  const text = fc.string({ unit: fc.constantFrom(...glyphs), maxLength: 8 });
  const stroke = fc.record({ x: fc.integer({ min: -2, max: SIZE.width }), y: fc.nat(SIZE.height), text, style });
  return fc.array(stroke, { minLength: 1, maxLength: 10 }).map((strokes) =>
    strokes.map((_, last) => {
      const frame = new Frame(SIZE);
      for (const { x, y, text, style } of strokes.slice(0, last + 1)) frame.write(x, y, [span(text, style)]);
      return frame;
    }),
  );
}

async function emulate(shown: Frame[]): Promise<xterm.IBuffer> {
  const terminal = new xterm.Terminal({ cols: SIZE.width, rows: SIZE.height, allowProposedApi: true });
  const output = shown.map((frame, index) => render(shown[index - 1] ?? null, frame, "true")).join("");
  await new Promise<void>((resolve) => terminal.write(`leftovers\x1b[?7l${output}`, resolve));
  return terminal.buffer.active;
}

function expectCells(buffer: xterm.IBuffer, frame: Frame, compared: (glyph: string) => boolean): void {
  const number = (value: Style["fg"]): number =>
    typeof value === "string" ? Number.parseInt(value.slice(1), 16) : (value ?? -1);
  const intended: unknown[] = [];
  const actual: unknown[] = [];
  for (const [index, glyph] of frame.glyphs.entries()) {
    if (glyph === COVERED || !compared(glyph)) continue;
    const cell = buffer.getLine(Math.floor(index / frame.width))?.getCell(index % frame.width);
    const { fg, bg, bold, inverse } = frame.styles[index] ?? {};
    intended.push([index, glyph, number(fg), number(bg), !!bold, !!inverse]);
    const shown = cell?.getChars() || " ";
    actual.push([index, shown, cell?.getFgColor(), cell?.getBgColor(), !!cell?.isBold(), !!cell?.isInverse()]);
  }
  expect(actual).toEqual(intended);
  expect(buffer.length).toBe(frame.height);
}

function frameOf(text: string, size: Size = SIZE): Frame {
  const frame = new Frame(size);
  frame.write(0, 0, [span(text)]);
  return frame;
}

test("any series of frames leaves an emulator showing the last", async () => {
  const property = fc.asyncProperty(frames(AGREED), async (shown) => {
    expectCells(await emulate(shown), shown.at(-1) as Frame, () => true);
  });
  await fc.assert(property, { seed: 1, numRuns: runs(200) });
});

test("a glyph of disputed width never shifts, wraps or soils the cells around it", async () => {
  const property = fc.asyncProperty(frames([...AGREED, ...DISPUTED]), async (shown) => {
    expectCells(await emulate(shown), shown.at(-1) as Frame, isPlain);
  });
  await fc.assert(property, { seed: 2, numRuns: runs(200) });
});

test("an unchanged frame writes nothing, and a changed cell only itself, in one synchronised update", () => {
  expect(render(frameOf("same 日本"), frameOf("same 日本"), "true")).toBe("");
  expect(render(frameOf("age 1s"), frameOf("age 2s"), "true")).toBe("\x1b[?2026h\x1b[1;5H2\x1b[?2026l");
});

test("a frame of a new size starts from a cleared screen", () => {
  expect(render(frameOf("a"), frameOf("a", { width: 5, height: 1 }), "true")).toContain("\x1b[2J");
});

test("the cursor shows only where a frame asks for it", async () => {
  const editing = frameOf("abc");
  editing.cursor = { x: 2, y: 1 };
  expect(await emulate([frameOf("abc"), editing])).toMatchObject({ cursorX: 2, cursorY: 1 });
  expect(render(editing, frameOf("abc"), "true")).toContain("\x1b[?25l");
});

test("escape sequences in a span never reach the cells", () => {
  const frame = new Frame(SIZE);
  frame.write(0, 0, [{ text: "a\x1b[2Jb\x07c", style: {} }]);
  expect(frame.glyphs.join("").trim()).toBe("abc");
});

test("colours step down to what the terminal has", () => {
  const red: Style = { fg: "#ff0000", bg: 21, bold: true };
  expect(styleSequence(red, colourDepth({ COLORTERM: "truecolor" }))).toBe("\x1b[0;1;38;2;255;0;0;48;5;21m");
  expect(styleSequence(red, colourDepth({ TERM: "xterm-256color" }))).toBe("\x1b[0;1;38;5;196;48;5;21m");
  expect(styleSequence(red, colourDepth({ TERM: "linux" }))).toBe("\x1b[0;1;91;44m");
  expect(styleSequence(red, colourDepth({ COLORTERM: "truecolor", NO_COLOR: "1" }))).toBe("\x1b[0;1m");
});
