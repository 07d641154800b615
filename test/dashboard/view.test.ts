import fc from "fast-check";
import { expect, test } from "vitest";
import { ANIMATIONS } from "../../src/config/appearance.ts";
import { COMMANDS } from "../../src/entries/commands.ts";
import { STATES } from "../../src/model/state.ts";
import { isPlain, textWidth } from "../../src/terminal/text.ts";
import { runs } from "../support/runs.ts";
import { agent, ago, Driver, inTab, NOW } from "./driver.ts";

const FLEET = [
  agent("api-docs", { state: "done", kind: "gemini", since: ago(31) }),
  agent("fix-login", {
    state: "blocked",
    reason: "permission",
    kind: "claude",
    model: "opus",
    turn: 3,
    detail: "wants to run: npm publish",
    dialog: { id: "1", choices: ["Yes", "No"] },
  }),
  agent("lint", { state: "working", model: "sonnet", background: 2, since: ago(840), location: inTab("t"), tab: "ci" }),
  agent("tests", { queued: 1, since: ago(7300), location: inTab("t"), tab: "ci" }),
  agent("nightly", { state: "exited", reason: "stopped", workspace: "ops", location: null }),
  agent("notes", { workspace: "home", server: "default", adopted: true }),
];

test("the fleet at 80×24", () => {
  const driver = new Driver(FLEET);
  driver.type("n]");
  expect(`\n${driver.screen}\n`).toMatchInlineSnapshot(`
    "
     radar · all · local   ◐ 1 blocked  ✓ 1 done  ⣷ 1 working  · 2 idle  ⊘ 1 exited
    ╭ Fleet · current ─────────────────────────────────────────────────────────────╮
    │ ▾ ops ⊘                                                                      │
    │   ⊘ π nightly      stopped  pi       2m                                      │
    │ ▾ shop ◐                                                                     │
    │   ✓ ✦ api-docs     done     gemini  31s                                      │
    │▌  ◐ § fix-login    blocked  claude   2m  opus                                │
    │▌    wants to run: npm publish                                                │
    │   ▾ ci ⣷                                                                     │
    │   ├─ ⣷ π lint               pi      14m  sonnet                              │
    │   │    2 bg                                                                  │
    ╰───────────────────────────────────────────────────────────────────── 3 of 6 ─╯
    ╭ Screen  Overview  More… ─────────────────────────────────────────────────────╮
    │ fix-login · blocked: permission · 2m                                         │
    │                                                                              │
    │ wants to run: npm publish                                                    │
    │ 1. Yes                                                                       │
    │ 2. No                                                                        │
    │                                                                              │
    │ state        blocked: permission                                             │
    │ kind         claude                                                          │
    │ lifecycle    in Radar's server                                               │
    ╰────────────────────────────────────────────────────────────────── 1–9 of 15 ─╯
     1 yes  2 no  ↵ open  i reply  . request  n next  I inbox  : commands  ? help
    "
  `);
});

test("the pages' headings never leave the border, and the one on show is always among them", () => {
  const git = { branch: "b", files: 0, collisions: [], base_conflicts: [] };
  for (const width of [30, 36, 50, 80, 104, 240]) {
    const driver = new Driver([agent("a", { session_id: "s", git })]).resize(width, 30);
    if (width >= 50) expect(driver.screen).toMatch(/╭ Screen {2}Conversation {2}Changes {2}Overview {2}More… ─*╮/);
    for (const title of ["Screen", "Conversation", "Changes", "Overview", "Processes", "Tasks", "Source"]) {
      expect(driver.screen, `at ${width}`).toMatch(new RegExp(`╭ [^╮]*${title} [^╮]*╮$`, "m"));
      expect(driver.styleOf(`${title} `)).toMatchObject({ underline: true });
      driver.type("]");
    }
  }
});

test("the tree takes the width that it needs, and leaves the peek a whole pane's", () => {
  const treeOf = (name, width) => new Driver([agent(name)]).resize(width, 20).placeOf("╮╭").x + 1;
  expect([1, 30, 64].map((length) => treeOf("n".repeat(length), 200))).toEqual([72, 72, 84]);
  for (const width of [64, 80, 103, 104, 130, 160, 240]) {
    const [{ params }] = new Driver([agent("n".repeat(64))]).resize(width, 24).wants("radar.screen.fit");
    expect(params.columns, `at ${width}`).toBeGreaterThanOrEqual(60);
  }
});

test("the first frame, the empty fleet and an unreachable daemon each say what is going on", () => {
  expect(new Driver([]).screen).toMatch(/No agents yet.*L +Give an agent a task.*radar demo/s);
  expect(new Driver([]).screen).not.toMatch(/harness|registry|lead/i);
  const driver = new Driver(undefined, { banner: "demo", config: "[colours]" });
  expect(driver.screen).toMatch(/demo.*Did you mean "colors".*Starting the daemon…/s);
  driver.send({ type: "disconnected", cause: "tmux is missing." });
  expect(driver.screen).toMatch(/UNAVAILABLE.*tmux is missing/s);
  expect(driver.type("\r")).toEqual([{ type: "reconnect" }]);
});

test.each([
  [false, "PARTIAL"],
  [true, "STALE"],
])("a server that cannot be read is named, with its problem", (own, word) => {
  const driver = new Driver();
  const servers = [{ name: "work", own, status: "unavailable", problem: "It does not answer." }];
  driver.send({ type: "snapshot", revision: 1, agents: FLEET, servers });
  expect(driver.screen).toMatch(new RegExp(`Server work is unavailable: It does not answer.*${word}`, "s"));
});

test("a row that does not fit loses its model, its kind, then its age, and keeps its name and state", () => {
  const driver = new Driver([agent("fix-login", { state: "blocked", model: "opus", thinking: "high" })]);
  const row = (width: number): string => driver.resize(width, 1).screen;
  expect([46, 45, 33, 28, 14].map(row)).toEqual([
    "▌  ◐ π fix-login  blocked  pi   2m  opus:high",
    "▌  ◐ π fix-login    blocked  pi   2m",
    "▌  ◐ π fix-login    blocked   2m",
    "▌  ◐ π fix-login    blocked",
    "▌◐ π fix-login",
  ]);
});

test("every state has a shape of its own, and every frame of an animation is one plain cell", () => {
  expect(new Set(STATES.map((state) => new Driver([]).state.theme.states[state].mark)).size).toBe(STATES.length);
  expect(Object.values(ANIMATIONS).filter((frames) => !isPlain(frames))).toEqual([]);
});

test("colours come from the slots and the brands, and the defaults adapt to a light background", () => {
  const fleet = [
    agent("first"),
    agent("stuck", { state: "blocked" }),
    agent("busy", { state: "working" }),
    agent("over", { state: "done" }),
  ];
  const inks = (options) =>
    ["stuck", "busy", "over"].map((name) => new Driver(fleet, options).resize(40, 9).styleOf(name).fg);
  expect(inks({})).toEqual([11, "#d67079", 10]);
  expect(inks({ config: '[colors]\nblocked = 208\ndone = "#00FF00"\n[brands]\nPi = "default"' })).toEqual([
    208,
    12,
    "#00ff00",
  ]);
  expect(inks({ display: { light: true }, config: '[colors]\ndone = "cyan"' })).toEqual([130, "#d67079", 6]);
  expect(inks({ display: { light: true, depth: "16" } })).toEqual([3, 4, 2]);
});

test("no text on the selected row takes the colour of its fill", () => {
  const { glyphs, styles } = new Driver(FLEET).scene.frame;
  const filled = styles.filter((style, cell) => style.bg === 8 && glyphs[cell] !== " ");
  expect([filled.length > 10, filled.filter(({ fg }) => fg === 8)]).toEqual([true, []]);
});

test("vendor marks follow the fonts", () => {
  const row = (fonts) => new Driver([agent("a", { kind: "claude" })], { display: { fonts } }).tree[1].slice(3, 8);
  expect([{ vendors: true }, { vendors: false }, null].map(row)).toEqual(["· \ue1a0 a", "· § a", "· a  "]);
});

test("a quiet fleet is redrawn only when an age changes, and marks move as the settings say", () => {
  expect(new Driver([]).scene.clock.changesAt).toBe(Number.POSITIVE_INFINITY);
  const { clock, motions } = new Driver([
    agent("a", { since: ago(130) }),
    agent("b", { state: "blocked", since: ago(130) }),
  ]).scene;
  expect([clock.changesAt - NOW, motions]).toEqual([50_000, []]);
  const fleet = ["working", "waiting", "blocked", "idle"].map((state, index) => agent(`${index}`, { state }));
  const moving = (config) => new Driver(fleet, { config }).scene.motions.map(({ frames }) => frames);
  expect(moving("")).toEqual([ANIMATIONS.pulse, ANIMATIONS.clock]);
  expect(moving('[appearance]\nworking = "none"\nblocked = "Dice"')).toEqual([ANIMATIONS.clock, ANIMATIONS.dice]);
});

test("scrolling through a thousand awkward names and back ends on the first frame", () => {
  const driver = new Driver(Array.from({ length: 1000 }, (_, index) => agent(`${1000 + index}-日本⚙️👩‍👩‍👧`)));
  const first = driver.screen;
  driver.type("G");
  expect(driver.screen).toMatch(/▌ {2}· π 1999-.*1000 of 1000/s);
  driver.type("k".repeat(999));
  expect(driver.screen).toBe(first);
});

test("any text, size and keys give a full frame that holds no control character", () => {
  const text = fc.oneof(
    fc.string({ unit: fc.constantFrom(..."a 日\n\x1b[]\x07\u202e", "⚙️", "👩‍👩‍👧") }),
    fc.constant("long ".repeat(2000)),
  );
  const facts = fc.record({
    name: text,
    workspace: text,
    detail: text,
    cwd: text,
    model: text,
    state: fc.constantFrom(...STATES),
  });
  const keys = fc.array(
    fc.constantFrom(..."jkGnLxX?iIOlA:]]vps/ 1\t\r\x1b", "\x1b[C", "\x1b[<0;9;4M", "\x1b[<65;50;9M"),
    { maxLength: 12 },
  );
  const side = (most: number) => fc.oneof(fc.integer({ min: 1, max: 12 }), fc.integer({ min: 1, max: most }));
  const size = fc.tuple(side(400), side(120));
  const property = fc.property(
    fc.array(facts, { maxLength: 6 }),
    keys,
    text,
    size,
    size,
    (rows, typed, screenText, before, [width, height]) => {
      const driver = new Driver(rows.map((row, index) => agent(`${index}`, row))).resize(...before);
      for (const key of typed) {
        for (const effect of driver.type(key)) {
          if (effect.type === "commands") driver.finish(effect, COMMANDS);
          if (effect.method === "radar.screen.history") driver.finish(effect, { text: screenText, alternate: false });
        }
      }
      driver.resize(width, height);
      if (driver.wants("radar.screen.peek").length > 0)
        driver.answer("radar.screen.peek", { peek: { text: screenText, size: null } });
      const { screen, state, scene } = driver;
      expect(screen).not.toMatch(/[\0-\t\v-\x1f\u202e]/);
      expect(scene.frame.glyphs).toHaveLength(width * height);
      for (const line of screen.split("\n")) expect(textWidth(line)).toBeLessThanOrEqual(width);
      if (state.rows.length > 0 && state.overlays.length === 0 && !state.scrolledAway && width > 1)
        expect(screen).toContain("▌");
    },
  );
  fc.assert(property, { seed: 1, numRuns: runs(250) });
});

test("the peek names a pane's size only if something of it is cut off", () => {
  const shown = (columns, text) =>
    new Driver([agent("a")]).answer("radar.screen.peek", { peek: { text, size: { columns, rows: 40 } } }).screen;
  expect(shown(120, "hello")).toContain("120×40");
  expect(shown(30, "line\n".repeat(40))).toContain("30×40");
  expect(shown(30, "hello")).not.toContain("×40");
});

test("a tab in a captured screen reaches the next stop", () => {
  const peek = { text: "漢\x1b[1mb\x1b[0m\tc\t\td", size: { columns: 30, rows: 5 } };
  expect(new Driver([agent("a")]).answer("radar.screen.peek", { peek }).screen).toMatch(/漢b {5}c {15}d/);
});
