import fc from "fast-check";
import { expect, test } from "vitest";
import { OTHER_SCREENS } from "../../src/agents/others/screens.ts";
import { readScreen } from "../../src/model/screen/read.ts";
import { resetTime } from "../../src/model/screen/reset-time.ts";
import { screenFromCapture } from "../../src/model/screen/styled.ts";
import { RECORDINGS, recording, SPECS, traitsOf } from "./recorded.ts";

const RUNS = { seed: 1, numRuns: 400 };

const HINTS = "tab to amend · esc to cancel";
const walls = (left, right) => Array(300).fill(`${left}${"word ".repeat(200)}end${right}`);

/** Any row that any agent has drawn, or noise. */
const anyRow = fc.oneof(
  { weight: 5, arbitrary: fc.constantFrom(...new Set(RECORDINGS.flatMap(({ screen }) => screen.lines))) },
  { weight: 1, arbitrary: fc.string({ unit: "grapheme", maxLength: 30 }) },
);

// A quoted OpenCode picker heading that happens to be centred cannot be told from a real one.
const quotedRow = anyRow.filter((row) => !/ {3}esc/.test(row)).map((row) => row.trim().replace(/^[┃╹]/, ""));

test("what a reply quotes never changes the state of the input area beneath it", () => {
  const withBox = RECORDINGS.filter(({ state }) => state === "idle" || state === "working");
  fc.assert(
    fc.property(fc.constantFrom(...withBox), fc.array(quotedRow, { maxLength: 12 }), ({ kind, spec, screen }, rows) => {
      const reply = rows.map((row) => " ".repeat(traitsOf(kind).replyMargin) + row);
      const { activity, draft } = readScreen(spec, screen);
      expect(readScreen(spec, { ...screen, lines: [...reply, "", ...screen.lines] })).toMatchObject({
        activity,
        draft,
      });
    }),
    RUNS,
  );
});

test("no earlier text hides a dialog", () => {
  const dialogs = RECORDINGS.filter(({ state, what }) => state === "blocked" && what !== "usage-limit");
  fc.assert(
    fc.property(fc.constantFrom(...dialogs), fc.array(quotedRow, { maxLength: 12 }), (dialog, rows) => {
      const { name, kind, spec, screen } = dialog;
      // No row is wider than its pane.
      const columns = Number(/(\d+)x\d+$/.exec(name)?.[1] ?? Infinity);
      const reply = rows.map((row) => (" ".repeat(traitsOf(kind).replyMargin) + row).slice(0, columns).trimEnd());
      expect(readScreen(spec, { title: "", lines: [...reply, "", ...screen.lines] }).activity).toBe("blocked");
    }),
    RUNS,
  );
});

test.each([
  ["claude/idle--draft-multiline", 2],
  ["codex/idle--draft-multiline", 2],
  ["gemini/idle--draft-multiline", 3],
  ["pi/idle--draft-multiline", 0],
])("any row typed into %s is read back as part of the draft", (prefix, margin) => {
  const { spec, screen } = recording(prefix);
  fc.assert(
    fc.property(anyRow, (row) => {
      const typed =
        row
          .replaceAll("\u00a0", " ")
          .slice(0, 40)
          .trim()
          .replace(/[↑↓⠀-⣿]/g, "x") || "x";
      const lines = screen.lines.map((line) => (line.endsWith("third line") ? " ".repeat(margin) + typed : line));
      expect(readScreen(spec, { ...screen, lines })).toMatchObject({
        activity: "idle",
        draft: `first line\n\n${typed}`,
      });
    }),
    RUNS,
  );
});

test("a dialog that is drawn only in part is never idle", () => {
  for (const { name, spec, screen, state, what } of RECORDINGS) {
    if (state !== "blocked" || what === "usage-limit") continue;
    for (let rows = 0; rows < screen.lines.length; rows++) {
      const { activity, draft } = readScreen(spec, { title: "", lines: screen.lines.slice(0, rows) });
      expect(activity === "idle" && draft === "", `${name}, first ${rows} rows`).toBe(false);
    }
  }
});

test("a working screen that is drawn only down to its input box is never ready for a prompt", () => {
  for (const { name, spec, screen, state } of RECORDINGS) {
    if (state !== "working") continue;
    const footerRows = spec.layout?.(screen)?.footer.length ?? 0;
    for (let rows = 0; rows <= screen.lines.length - footerRows; rows++) {
      const { activity, draft } = readScreen(spec, { title: "", lines: screen.lines.slice(0, rows) });
      expect(activity === "idle" && draft === "", `${name}, first ${rows} rows`).toBe(false);
    }
  }
});

test("a working screen whose input area is drawn only in part is never a dialog", () => {
  for (const { name, spec, screen, state } of RECORDINGS) {
    const transcript = spec.layout?.(screen)?.transcript;
    // With the input area gone, a reply that quotes a dialog is all that there is to see.
    if (state !== "working" || !transcript || transcript.some((row) => row.includes("Press enter to confirm")))
      continue;
    const spinner = screen.lines.findLastIndex((row) => /^ +[⠀-⣿] |esc to (?:cancel|interrupt)/.test(row));
    for (let rows = Math.max(spinner + 1, transcript.length); spinner >= 0 && rows < screen.lines.length; rows++) {
      const { activity } = readScreen(spec, { title: "", lines: screen.lines.slice(0, rows) });
      expect.soft(activity, `${name}, first ${rows} rows`).not.toBe("blocked");
    }
  }
});

// On each, a pattern that backtracks would run for minutes or years.
test.each([
  ["claude/blocked--permission-screen-reader", /^Select with/, (row) => [row, ...Array(99).fill(HINTS), "more"]],
  ["omp/blocked--question--60x20", /^╭─ Ask/, () => [`╭${"─".repeat(50_000)}`]],
  ["omp/blocked--permission-shell--60x20", /^│ Command/, (row) => [row, ...walls("│ ", " │")]],
  ["copilot/blocked--question--60x20", /enter accept/, () => [" ↑/↓ select · esc cancel"], /^ Which/],
  ["cn/blocked--question--60x20", /navigate/, () => [], /\? Which/],
])("%s is still read when it is stretched", (prefix, marked, replace, grown = null) => {
  const { spec, screen } = recording(prefix);
  expect(screen.lines.some((row) => marked.test(row))).toBe(true);
  const grow = (row) => (grown?.test(row) ? [row, ...walls(...(row[0] === "│" ? ["│  ", " │"] : [" ", ""]))] : row);
  const lines = screen.lines.flatMap((row) => (marked.test(row) ? replace(row) : grow(row)));
  expect(readScreen(spec, { title: "", lines }).activity).toBe("blocked");
});

test("nothing on a screen makes a reader throw", () => {
  const specs = [...Object.values(SPECS), ...Object.values(OTHER_SCREENS)];
  fc.assert(
    fc.property(anyRow, fc.array(anyRow, { maxLength: 25 }), (title, lines) => {
      for (const spec of specs) readScreen(spec, screenFromCapture(title, lines.join("\n")));
      resetTime(lines.join(" "), 0);
    }),
    RUNS,
  );
});
