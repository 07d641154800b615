import fc from "fast-check";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { redrawMs } from "../../src/commands/format/fleet-lines.ts";
import { METHODS } from "../../src/entries/methods.ts";
import { readArguments, schemaOf } from "../../src/features/orchestration/commands/tool-calls.ts";
import { TOOLS } from "../../src/features/orchestration/commands/tools.ts";
import { bounded, composeMessage, summary } from "../../src/features/orchestration/model/notices.ts";
import { checkSpawn } from "../../src/features/orchestration/model/scope.ts";
import { widgetLines } from "../../src/features/orchestration/pi-fleet/widget.ts";
import { refuseText } from "../../src/model/prompt.ts";
import { ambientLine, ambientOf, STATUSES } from "../../src/model/status.ts";

const SEEDED = { seed: 9, numRuns: 150 };
const piece = fc.oneof(
  fc.string({ unit: "binary" }),
  fc.constantFrom(
    "\n",
    "\r",
    "\u2028",
    "[Radar] ",
    "@x",
    "\x1b[2J",
    "\ud83d",
    "漢字😀".repeat(300),
    "line\n".repeat(40),
  ),
);
const outside = fc.array(piece, { maxLength: 8 }).map((pieces) => pieces.join(""));

test("whatever workers say, their message is a bounded prompt in which every line of theirs is quoted", () => {
  const said = fc.array(fc.tuple(outside, fc.constantFrom("start", "end")), {
    minLength: 1,
    maxLength: 60,
    size: "max",
  });
  fc.assert(
    fc.property(said, (texts) => {
      const notices = texts.map(([text, keep], index) => ({
        worker: `w${index}`,
        name: `w${index}`,
        headline: "finished",
        quote: { label: "Its answer", text: summary(text, keep) },
      }));
      const message = composeMessage(bounded(notices));
      expect([refuseText(message, false), message.isWellFormed(), message.includes("@")]).toEqual([null, true, false]);
      expect(message.length).toBeLessThan(18_000);
      const own = message.split(/[\n\r\u2028\u2029]/).filter((line) => !line.startsWith("> "));
      const radars =
        /^\[Radar\] (Your worker w\d+ finished\.( Its answer:)?|And \d+ more reports?: see list_agents\.|Quoted .*)$/;
      expect(own.filter((line) => !radars.test(line))).toEqual([]);
      expect(own.filter((line) => line.includes("Your worker"))).toHaveLength(Math.min(texts.length, 40));
    }),
    { ...SEEDED, numRuns: 40 },
  );
});

test("a worker that outruns its parent keeps its last four notices", () => {
  const notices = [..."abaaaa"].map((worker, key) => ({ worker, key }));
  expect(bounded(notices).map(({ key }) => key)).toEqual([1, 2, 3, 4, 5]);
});

const NOW = Date.parse("2030-01-01T00:10:00Z");
const plain = { fg: (_colour, text) => text };
const row = (agent_id, status, more) => ({
  agent_id,
  status,
  model: "claude-opus-4-1",
  started_at: "2030-01-01T00:07:46Z",
  ended_at: null,
  activity: null,
  ...more,
});

test("the widget shows the most urgent first, and counts the rest", () => {
  const rows = [
    row("resting", "idle"),
    row("new", "starting", { model: null, started_at: "2030-01-01T00:09:48Z" }),
    row("edits", "running", { activity: "Edit: a.ts" }),
    row("ready", "completed", { model: "openai/gpt-5" }),
    row("broke", "failed", { ended_at: "2030-01-01T00:08:00Z", activity: "ended with status 1" }),
    row("asks", "blocked", { activity: "wants to run: rm" }),
    row("spare", "idle"),
  ];
  expect(widgetLines(rows, "Fleet", 80, NOW, plain)).toEqual([
    "┌─ Fleet ───────────────────────────────────────────────┐",
    "│ ◐ asks   opus   2m 14s  Needs input: wants to run: rm │",
    "│ ✗ broke  opus   14s     Failed: ended with status 1   │",
    "│ ✔ ready  gpt-5  2m 14s  Completed                     │",
    "│ ● edits  opus   2m 14s  Edit: a.ts                    │",
    "│ ⠋ new    -      12s     Starting                      │",
    "│ +2 more: 2 idle                                       │",
    "└───────────────────────────────────────────────────────┘",
  ]);
  expect(widgetLines(rows.slice(0, 1), "Fleet", 80, NOW, plain)[1]).toBe("│ ◉ resting  opus  2m 14s  Idle │");
  expect([rows, rows.slice(3), []].map(redrawMs)).toEqual([3000, 15_000, null]);
  expect(widgetLines([], "Fleet", 80, NOW, plain)).toEqual([]);
});

test("the widget is a box of at most eight lines that fits, whatever is in it", () => {
  const text = fc.oneof(fc.string(), fc.constantFrom("漢字😀".repeat(30), "a\nb\x1b[31m\t", "👩‍👩‍👧é"));
  const rows = fc.array(fc.tuple(text, fc.constantFrom(...STATUSES), fc.record({ model: text, activity: text })));
  fc.assert(
    fc.property(rows, fc.integer({ min: 0, max: 130 }), (given, width) => {
      const lines = widgetLines(
        given.map((args) => row(...args)),
        "Fleet: no daemon",
        width,
        NOW,
        plain,
      );
      const widths = new Set(lines.map((line) => stringWidth(line)));
      expect([lines.length <= 8, widths.size <= 1, Math.max(0, ...widths) <= width]).toEqual([true, true, true]);
      expect(lines.join("")).not.toMatch(/\p{Cc}/u);
    }),
    SEEDED,
  );
});

test("the status line puts those that need input first, then orchestrators", () => {
  const agents = Object.entries({
    a: "done",
    b: "working",
    c: "blocked",
    gone: "exited",
    lead: "waiting",
    x: "unknown",
  });
  const ambient = ambientOf(agents.map(([id, state]) => ({ id, name: id, state, parent: id < "h" ? "lead" : null })));
  expect(ambientLine(ambient, 120)).toBe("c Needs input · lead Running (3 agents) · b Running · a Idle · x Unknown");
  expect(ambientLine(ambient, 45)).toBe("c Needs input · lead Running (3 agents) · +3");
});

test("each limit on spawning refuses at its number and not before", () => {
  const below = { running: 15, runningInAll: 63, inLastHour: 119 };
  expect(() => checkSpawn({ depth: 2 }, below)).not.toThrow();
  for (const [key, count] of Object.entries(below))
    expect(() => checkSpawn({ depth: 2 }, { ...below, [key]: count + 1 })).toThrow(String(count + 1));
});

test("each tool's arguments are those of its method, and any JSON is taken or refused in words", () => {
  for (const command of TOOLS) {
    const { name } = command.tool;
    const offered = Object.keys(schemaOf(command).properties);
    const taken = Object.keys(METHODS[`radar.tool.${name}`].params.shape).filter(
      (key) => key !== "from" && key !== "env",
    );
    expect(offered.toSorted(), name).toEqual([...taken, ...(name === "wait_agent" ? ["agent_id"] : [])].sort());
    const args = fc.oneof(fc.jsonValue(), fc.dictionary(fc.constantFrom(...offered), fc.jsonValue({ maxDepth: 1 })));
    const isHandled = (given) => {
      try {
        return !!readArguments(command, given);
      } catch ({ code, message }) {
        return code === "bad_params" && message.includes(offered.join(", "));
      }
    };
    fc.assert(fc.property(args, isHandled), SEEDED);
  }
});
