// What a glance at the dashboard gives: columns, second lines, pins, the filter, the footer and help.
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { slot } from "../../src/dashboard/state.ts";
import { reflowed } from "../../src/dashboard/widgets/reflow.ts";
import { lineWidth, span } from "../../src/terminal/spans.ts";
import { runs } from "../support/runs.ts";
import { agent, ago, blocked, Driver, ENTER, ESCAPE } from "./driver.ts";

const git = (more = {}) => ({
  branch: "b",
  files: 1,
  added: 1,
  removed: 0,
  collisions: [],
  base_conflicts: [],
  ...more,
});
const names = ({ state }) => state.rows.flatMap(({ node, note }) => (!note && node.kind === "agent" ? node.label : []));
const footer = ({ screen }) => screen.split("\n").at(-1).trim().split(/ {2,}/);

test("facts stand in columns, over a line that says what it asks, does or answered", () => {
  const used = (cost_usd, percent) => ({ usage: { cost_usd }, context: { percent } });
  const driver = new Driver([
    blocked("fix-login", { kind: "claude", git: git({ added: 41, removed: 7 }), ...used(0.92, 38), title: "Unsaid" }),
    agent("lint", {
      state: "working",
      since: ago(840),
      last_prompt: "Remove exports",
      plan: { done: 3, total: 5, current: null },
      detail: "Edit: cart.ts",
      queued: 1,
      git: git({ added: 310, removed: 288 }),
      ...used(12.1, 7),
    }),
    agent("notes", { state: "done", last_prompt: "Write", last_answer: "Wrote six pages." }),
  ]);
  expect(driver.tree.slice(1)).toEqual([
    "▌  ◐ § fix-login    blocked  claude   2m     +41 -7  38%   $0.92  b",
    "▌    may fix-login?",
    "   ⣷ π lint                  pi      14m  +310 -288   7%  $12.10  b",
    "     Remove exports · 3/5 · Edit: cart.ts                            1 queued",
    "   ✓ π notes        done     pi       2m",
    "     Wrote six pages.",
  ]);
});

test("a row shows a real conflict, and leaves an overlap that merges to the Overview", () => {
  const clash = (name, conflict) => ({
    agent: name,
    files: ["a.ts"],
    count: 1,
    conflict,
    conflicts: conflict ? ["a.ts"] : [],
  });
  const driver = new Driver([
    agent("a", { git: git({ collisions: [clash("clean", false), clash("untried", null), clash("rival", true)] }) }),
    agent("b", { git: git({ collisions: [clash("clean", false)] }) }),
  ]).resize(160, 40);
  expect(driver.tree.map((line) => line.slice(5))).toEqual([
    expect.anything(),
    expect.stringMatching(/^π a /),
    "conflicts with rival: a.ts",
    expect.stringMatching(/^π b /),
  ]);
  driver.type("j]]");
  expect(driver.screen).toContain("overlaps clean: a.ts (merges cleanly)");
});

test("a row follows a slot that it reads, and is not made again for one that it does not", () => {
  const [count, other] = [slot("count", 0), slot("other", 0)];
  const facts = vi.fn((state) => [{ text: `count ${count.get(state)}`, ink: "subtle" }]);
  const driver = new Driver();
  driver.state = { ...driver.state, features: [...driver.state.features, { facts }] };
  driver.send({ type: "snapshot", revision: 1, agents: [agent("a")], servers: [], sections: {} });
  for (const one of [other, count]) driver.send({ type: "apply", change: (state) => [one.set(state, 1)] });
  expect(driver.screen).toContain("count 1");
  expect(facts).toHaveBeenCalledTimes(2);
});

test("a hint stands under its agent with its evidence, and calls for nobody", () => {
  const driver = new Driver([
    agent("a", { state: "working", hint: { type: "silent", since: ago(720), last: "Bash: make" } }),
    agent("b", {
      state: "working",
      hint: { type: "repeating", command: "Bash: npm test", count: 3, output: "1 failed" },
    }),
  ]);
  expect(driver.screen).toMatch(
    /nothing new for 12m, waiting on Bash: make.*failed 3 times: Bash: npm test → 1 failed/s,
  );
  driver.type("n");
  expect(driver.screen).toContain("Nothing needs you.");
});

test("pinned agents stand above the workspaces in every order, with their workers", () => {
  const driver = new Driver([blocked("a"), agent("w", { parent: "z" }), agent("y", { workspace: "zoo" }), agent("z")]);
  driver.type("/z\r");
  driver.type(ESCAPE);
  expect(driver.asks("*")).toEqual([["radar.attention.pin", { agent: "z", pinned: true }]]);
  driver.change([agent("z", { pinned: true }), agent("y", { workspace: "zoo", pinned: true })]);
  expect([0, 1, 2].map(() => [names(driver).join(""), driver.type("s")][0])).toEqual(["yzwa", "yzwa", "yzwa"]);
  expect(driver.tree.slice(0, 2).map((line) => line.slice(0, 10))).toEqual([" ★ · π y  ", "▌▾ · π z ★"]);
  expect(driver.asks("*")).toEqual([["radar.attention.pin", { agent: "z", pinned: false }]]);
});

test("the filter finds prompts, branches, kinds and states, by every word", () => {
  const fleet = [
    agent("a", { last_prompt: "Repair the Checkout page", kind: "codex", state: "done" }),
    agent("b", { git: git({ branch: "feature/checkout" }), kind: "claude" }),
    blocked("c", { kind: "codex" }),
    agent("checkout"),
  ];
  const found = (filter) => {
    const driver = new Driver(fleet);
    driver.type(`/${filter}`);
    return `${names(driver).join(" ")}: ${driver.state.selected}`;
  };
  expect(["CHECKOUT", "codex", "codex block", "page repair", "permission", "one"].map(found)).toEqual([
    "a b checkout: checkout",
    expect.stringMatching(/^a c: /),
    "c: c",
    "a: a",
    "c: c",
    expect.stringMatching(/^: /),
  ]);
});

test("a worker that has reported is not counted, visited or offered", () => {
  const driver = new Driver([agent("lead"), agent("w", { parent: "lead", state: "done", reported: true })]);
  expect(driver.tree).toEqual([" ▾ shop", expect.anything(), expect.stringMatching(/✓ π w +reported/)]);
  expect(driver.screen).not.toMatch(/1 done|n next/);
  expect(driver.visits("n")).toEqual(["lead"]);
});

test("the footer offers what the selected row can do now, and always the way to the rest", () => {
  const driver = new Driver([
    agent("a", { git: git() }),
    agent("b", { state: "exited", reason: "stopped", location: null }),
  ]).resize(200, 24);
  expect(footer(driver)).toEqual(expect.arrayContaining(["↵ open", "V review", "x stop"]));
  expect(footer(driver).join()).not.toMatch(/S start|D forget|n next/);
  driver.type("j");
  expect(footer(driver)).toEqual(expect.arrayContaining(["S start", "D forget"]));
  expect(footer(driver).join()).not.toMatch(/↵ open|V review|x stop/);
  expect(footer(driver.resize(72, 24))).toEqual(expect.arrayContaining(["S start", ": commands", "? help"]));
  driver.send({ type: "disconnected", cause: "It crashed." });
  expect(footer(driver).join()).toMatch(/^Ctrl-r start the daemon(?!.*S start)/);
});

test("help is grouped by job, and a search takes every key until it is left", () => {
  const driver = new Driver([agent("a")]).resize(120, 60);
  driver.type("?");
  expect(driver.screen).toMatch(/Start +Find what needs you +Work with an agent/);
  driver.type("/quit?");
  expect(driver.screen).toContain("No key matches.");
  driver.type(`\x15WORKTREE remove${ENTER}`);
  expect(driver.screen).toMatch(/Review and finish.*Z +Remove its worktree/s);
  expect(driver.screen).not.toContain("Scrollback");
  driver.type(ESCAPE);
  expect(driver.screen).toContain("Scrollback");
  driver.type(ESCAPE);
  expect(driver.state.overlays).toEqual([]);
});

test("a peek that is narrower than its pane keeps a box's sides, and loses no text", () => {
  const texts = (rows, width) =>
    reflowed(
      rows.map((row) => [span(row)]),
      { width, height: 99 },
    ).map((line) => line.map(({ text }) => text).join(""));
  expect(texts([`╭${"─".repeat(30)}╮`, `│ yes${" ".repeat(26)}│`, "one two three four"], 12)).toEqual([
    "╭──────────╮",
    "│ yes      │",
    "one two ",
    "three four",
  ]);
  const row = fc.string({ unit: fc.constantFrom("a", "b", " ", "   ", "───", "日", "👩‍👩‍👧"), maxLength: 40 });
  const words = (rows) => rows.join("").replace(/[ ─]/g, "");
  const property = fc.property(fc.array(row), fc.integer({ min: 2, max: 30 }), (rows, width) => {
    const shown = texts(rows, width);
    expect(words(shown)).toBe(words(rows));
    expect(shown.filter((text) => lineWidth([span(text)]) > width)).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: runs(100) });
});
