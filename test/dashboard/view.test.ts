import fc from "fast-check";
import { expect, test } from "vitest";
import { draw } from "../../src/dashboard/view/draw.ts";
import { animate } from "../../src/dashboard/view/motion.ts";
import { THEME } from "../../src/dashboard/view/theme.ts";
import { STATES } from "../../src/model/state.ts";
import { textWidth } from "../../src/terminal/text.ts";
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
  driver.type("n");
  expect(`\n${driver.screen}\n`).toMatchInlineSnapshot(`
    "
     radar · current       ◐ 1 blocked  ✓ 1 done  ⣷ 1 working  · 2 idle  ⊘ 1 exited
    ╭─ Fleet ────────────────────────────────────╮╭─ Overview ─────────────────────╮
    │ ops ⊘                                      ││ fix-login                      │
    │ └─ ⊘ nightly · stopped · pi             2m ││ ◐ blocked: permission · 2m     │
    │ shop ◐                                     ││                                │
    │ ├─ ✓ api-docs · done · gemini          31s ││ wants to run: npm publish      │
    │▌├─ ◐ fix-login · blocked · claude       2m ││ 1. Yes                         │
    │▌│    wants to run: npm publish             ││ 2. No                          │
    │ └─ ci ⣷                                    ││                                │
    │    ├─ ⣷ lint · pi · sonnet · 2 bg      14m ││ Kind       claude              │
    │    └─ · tests · pi · 1 queued           2h ││ Model      opus                │
    │ home · default                             ││ Directory  ~/shop              │
    │ └─ · notes · pi · adopted               2m ││ Workspace  shop                │
    │                                            ││ Turns      3                   │
    │                                            ││ Pane       tmux:radar:%1       │
    │                                            ││ PID        100                 │
    │                                            ││                                │
    │                                            ││                                │
    │                                            ││                                │
    │                                            ││                                │
    │                                            ││                                │
    │                                            ││                                │
    ╰────────────────────────────────────────────╯╰────────────────────────────────╯
     ↵ open   n next   L launch   x stop   r restart   ? help   q quit
    "
  `);
});

test("the first frame, the empty fleet and an unreachable daemon each say what is going on", () => {
  expect(new Driver([]).screen).toMatch(/No agents yet.*Press L.*radar launch.*radar demo/s);
  const driver = new Driver(undefined, { banner: "demo", problems: ["config.toml:3: unknown key"] });
  expect(driver.screen).toMatch(/demo.*config\.toml:3.*Connecting…/s);
  driver.send({ type: "disconnected", cause: "tmux is missing." });
  expect(driver.screen).toMatch(/UNAVAILABLE.*tmux is missing/s);
});

test("a server that cannot be read is named, with its problem", () => {
  const driver = new Driver();
  const server = { name: "work", socket: "/s", own: false, pid: null, version: null };
  const servers = [{ ...server, status: "unavailable", problem: "It does not answer." } as const];
  driver.send({ type: "snapshot", revision: 1, agents: FLEET, servers });
  expect(driver.screen).toMatch(/PARTIAL.*Server work is unavailable: It does not answer/s);
});

test("a row that does not fit loses its model, then its age, and keeps its name and state", () => {
  const driver = new Driver([agent("fix-login", { state: "blocked", model: "opus" })]);
  const row = (width: number): string => driver.resize(width, 1).screen;
  expect([42, 40, 32, 25, 18, 12].map(row)).toEqual([
    "▌└─ ◐ fix-login · blocked · pi · opus  2m",
    "▌└─ ◐ fix-login · blocked · pi       2m",
    "▌└─ ◐ fix-login · blocked · pi",
    "▌└─ ◐ fix-log… · blocked",
    "▌◐ fix-login",
    "▌◐ fix-login",
  ]);
});

test("every state can be told apart without colour", () => {
  expect(new Set(STATES.map((state) => THEME.states[state].mark)).size).toBe(STATES.length);
});

test("a quiet fleet is redrawn only when an age changes, and a working one as its mark turns", () => {
  const wait = (driver: Driver): number => animate(draw(driver.state, NOW), NOW).changesAt - NOW;
  expect(wait(new Driver([]))).toBe(Number.POSITIVE_INFINITY);
  expect(wait(new Driver([agent("a", { since: ago(130) })]))).toBe(50_000);
  expect(wait(new Driver([agent("a", { state: "working" })]))).toBe(125);

  const drawing = draw(new Driver([agent("a", { state: "working" })]).state, NOW);
  const [before, after] = [animate(drawing, NOW).frame, animate(drawing, NOW + 125).frame];
  expect(after.glyphs.filter((glyph, cell) => glyph !== before.glyphs[cell])).toEqual(["⣯"]);
});

test("scrolling through a thousand awkward names and back ends on the first frame", () => {
  const driver = new Driver(Array.from({ length: 1000 }, (_, index) => agent(`${1000 + index}-日本⚙️👩‍👩‍👧`)));
  const first = driver.screen;
  driver.type("G");
  expect(driver.screen).toMatch(/▌└─ · 1999-.*1000 of 1000/s);
  driver.type("k".repeat(999));
  expect(driver.screen).toBe(first);
});

test("the help names every key of the tree, and scrolls where it must", () => {
  const driver = new Driver(FLEET);
  driver.type("?");
  for (const { help } of driver.state.keymap.tree) expect(driver.screen).toContain(help);
  driver.resize(50, 12).type("j".repeat(40));
  expect(driver.screen).toContain("? unknown");
});

test("any text, size and keys give a full frame that shows the selection and holds no control character", () => {
  const text = fc.oneof(
    fc.string({ unit: fc.constantFrom(..."a 日\n\x1b[]\x07\u202e", "⚙️", "👩‍👩‍👧") }),
    fc.constant("long ".repeat(2000)),
  );
  const facts = fc.record({ name: text, workspace: text, detail: text, cwd: text, state: fc.constantFrom(...STATES) });
  const keys = fc.string({ unit: fc.constantFrom(..."jkGnLx?\t\r") });
  const side = (most: number): fc.Arbitrary<number> => fc.integer({ min: 1, max: most });
  const fleet = fc.array(facts, { maxLength: 8 });
  const property = fc.property(fleet, keys, side(130), side(40), (rows, typed, width, height) => {
    const driver = new Driver(rows.map((row, index) => agent(`${index}`, row))).resize(width, height);
    driver.type(typed);
    const { screen, state } = driver;
    expect(screen).not.toMatch(/[\0-\t\v-\x1f\u202e]/);
    for (const line of screen.split("\n")) expect(textWidth(line)).toBeLessThanOrEqual(width);
    if (state.selected !== null && !state.overlay && width > 1) expect(screen).toContain("▌");
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a row that owns no pane says so, and why", () => {
  const registration = { id: "r", join: "unresolved", problem: "it reported no pane", owner: null };
  const { screen } = new Driver([agent("docs", { registration }), agent("old", { state: "exited", retained: true })]);
  expect(screen).toContain("docs · unresolved");
  expect(screen).toContain("Unresolved it reported no pane");
  expect(screen).toContain("old · exited · retained");
});
