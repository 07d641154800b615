import fc from "fast-check";
import { expect, test } from "vitest";
import { STATES } from "../../src/model/state.ts";
import { agent, ago, blocked, Driver, ENTER, ESCAPE, inTab, LEFT, RIGHT } from "./driver.ts";

const SHOP = "workspace local radar shop";
const trio = () => new Driver([agent("a", { detail: "busy" }), agent("b"), agent("c", { workspace: "zoo" })]);
const names = (driver) => driver.state.rows.filter(({ note }) => !note).map(({ node }) => node.label);

test("moving visits headings, skips notes, and stops at the ends", () => {
  const zoo = "workspace local radar zoo";
  expect(trio().visits("kkjjjjjkgG")).toEqual([SHOP, SHOP, "a", "b", zoo, "c", "c", zoo, SHOP, "c"]);
});

test("workers and subagents hang under their agent, and connectors follow the rows drawn", () => {
  const driver = new Driver([
    agent("lead", { state: "waiting", session_id: "s1", subagent_ids: ["a1"] }),
    blocked("m1", { parent: "lead", workspace: "elsewhere" }),
    agent("m2", { registration: { owner: "s1", join: "joined" } }),
    agent("other"),
  ]);
  expect(driver.tree).toEqual([
    " ▾ shop ◐",
    "▌▾ ◷ π lead              pi   2m",
    "   ├─ ⣷ subagent a1",
    "   ├─ ◐ π m1    blocked  pi   2m",
    "   │    may m1?",
    "   └─ · π m2             pi   2m",
    "   · π other             pi   2m",
  ]);
  driver.type(LEFT);
  expect(driver.tree).toEqual([" ▾ shop ◐", "▌▸ ◷ π lead ◐            pi   2m", "   · π other             pi   2m"]);
  driver.type("/M2");
  expect(driver.tree).toEqual([" ▾ shop ◷", " ▾ ◷ π lead              pi   2m", "▌  └─ · π m2             pi   2m"]);
  driver.type(ESCAPE);
  expect(names(driver)).toEqual(["shop", "lead", "other"]);
  driver.type(RIGHT);
  expect(names(driver)).toHaveLength(6);
});

test("agents that name each other as parent are still listed", () => {
  expect(
    names(new Driver([agent("a", { parent: "b" }), agent("b", { parent: "a" }), agent("c", { parent: "c" })])),
  ).toEqual(["shop", "b", "a", "c"]);
});

test("the filter matches roles and assignments, and says when nothing matches", () => {
  const driver = new Driver([
    agent("a"),
    agent("b", { registration: { role: "Reviewer", assignment_text: "read the diff" } }),
  ]);
  driver.type(`/review${ENTER}`);
  expect([names(driver), driver.state.selected]).toEqual([["shop", "b"], "b"]);
  expect(driver.type("/q")).toEqual([]);
  expect(driver.screen).toContain('Nothing matches "reviewq"');
  driver.type(ESCAPE);
  expect([names(driver), driver.state.selected]).toEqual([["shop", "a", "b"], "b"]);
});

test("each order ranks within a level, and a group by its most urgent row", () => {
  const driver = new Driver([
    agent("z", { created_at: ago(99_999) }),
    agent("b", { state: "working" }),
    agent("k", { workspace: "zoo" }),
    blocked("y", { workspace: "zoo" }),
  ]);
  const orders = [0, 1, 2].map(() => [names(driver).join(" "), driver.type("s")][0]);
  expect(orders).toEqual(["shop z b zoo k y", "zoo y k shop b z", "shop b z zoo k y"]);
  expect(driver.state.selected).toBe("z");
});

test("n visits the blocked, the lost and the done, oldest first, through folds, and never the muted", () => {
  const driver = new Driver([
    agent("a"),
    agent("b", { state: "done" }),
    agent("c", { state: "lost" }),
    blocked("d", { since: ago(5) }),
    blocked("e", { since: ago(50) }),
    blocked("f", { muted: true }),
  ]);
  driver.type("g ");
  expect(names(driver)).toEqual(["shop"]);
  expect(driver.visits("nnnnnN")).toEqual(["e", "d", "c", "b", "e", "b"]);
});

test("w and W wrap round the working rows on show", () => {
  const driver = new Driver([
    agent("a"),
    agent("b", { state: "working", detail: "x" }),
    agent("c", { state: "working" }),
  ]);
  expect(driver.visits("wwwW")).toEqual(["b", "c", "b", "c"]);
});

test("the selection follows its agent, and falls to a neighbour when that has gone", () => {
  const driver = trio();
  driver.type("j");
  driver.change([agent("b", { name: "renamed", workspace: "top" }), agent("0")]);
  expect(driver.state.selected).toBe("b");
  driver.change([], ["b"]);
  expect(driver.state.selected).toBe("c");
  driver.change([], ["c"]);
  expect(driver.state.selected).toBe("a");
});

test("whatever changes, a selected agent that still exists stays selected", () => {
  const row = fc.record({ state: fc.constantFrom(...STATES), workspace: fc.constantFrom("x", "y", "z") });
  const changes = fc.array(fc.tuple(fc.constantFrom(..."abcde"), row, fc.constantFrom("", "s", "p", "e", "b", "d")));
  const property = fc.property(changes, (steps) => {
    const driver = new Driver([agent("c")]);
    for (const [name, facts, key] of steps) {
      driver.change([agent(name, facts)]);
      driver.type(key);
      expect(driver.state.selected).toBe("c");
    }
  });
  fc.assert(property, { seed: 3, numRuns: 60 });
});

const pane = (id) => ({
  id,
  server: "radar",
  workspace: "shop",
  tab: id,
  pid: 1,
  location: { ...inTab(id), pane: id },
});
const seen = (id, facts) => ({
  ...pane(id),
  title: "",
  command: "zsh",
  running: null,
  finished_session: null,
  ...facts,
});
const process = (value) => ({ terminal_mode: { value }, started_at: ago(240) });

test("the pane views list what runs, what is idle and what has finished, by the title rules", () => {
  const places = {
    workspaces: [{ id: "w", name: "shop", server: "radar", adopted: false }],
    panes: [..."1234567"].map((n) => pane(`tmux:radar:%${n}`)),
  };
  const survey = {
    panes: [
      seen("tmux:radar:%1", { running: "nvim notes.md", process: process("raw") }),
      seen("tmux:radar:%2", {
        running: "mine build",
        process: process("line"),
        finished_session: { kind: "pi", title: "old" },
      }),
      seen("tmux:radar:%3"),
      seen("tmux:radar:%4", { finished_session: { kind: "pi", title: "Deploy" } }),
      seen("tmux:radar:%5", { title: "~/p/shop" }),
      seen("tmux:radar:%6", { title: "gemini rocks" }),
      seen("tmux:radar:%7", { title: "Codex - Fix it" }),
    ],
  };
  const driver = new Driver([agent("a")], { sections: { places }, config: '[processes]\nMine = "✎"' }).resize(120, 24);
  const labels = (keys) => {
    driver.type(keys);
    return driver
      .answer("radar.survey.panes", survey)
      .tree.slice(2)
      .map((line) => line.slice(3));
  };
  expect(driver.wants("radar.survey.panes")).toEqual([]);
  expect(labels("e")).toEqual(["⊘ π Deploy · exited"]);
  expect(labels("ep")).toEqual(["⣿ ▣ nvim notes.md · 4m", "⣿ ✎ mine build · 4m"]);
  expect(driver.screen).toContain("p running");
  expect(labels("p").slice(2)).toEqual(["▭   zsh", "⊘ π Deploy · exited", "▭   %5", "▭   gemini rocks", "▭   Fix it"]);
});

test("tasks are listed by view, and one of another session is another task", () => {
  const driver = new Driver([agent("a", { background: 1, session_id: "s1" }), agent("b")]);
  const tasks = {
    a: {
      source: "bus",
      current: true,
      tasks: [{ id: "1", state: "running", command: "make", started_at: Date.parse(ago(5)) }],
    },
  };
  expect(driver.wants("radar.survey.tasks")).toEqual([]);
  driver.type("b");
  driver.answer("radar.survey.tasks", { tasks }).type("j");
  expect(driver.tree[3]).toBe("▌  └─ ⣿ ❯ make · running · 5s");
  expect([driver.asks("x"), driver.state.overlays]).toEqual([[], []]);
  driver.change([agent("a", { background: 1, session_id: "s2" })]);
  expect(driver.state.selected).toBe("a");
  driver.type("j");
  expect(driver.asks(ENTER)).toEqual([["view", { agent: "a" }]]);
  driver.type(ESCAPE);
  driver.type("pb");
  expect(driver.state.tree.tasksIn).toEqual({ agents: true, running: false, all: true });
  expect(driver.state.selected).toBe("a");
});

test("a row that owns no pane says why and refuses, and a retained one recedes", () => {
  const registration = { id: "r", join: "unresolved", problem: "it reported no pane", owner: null };
  const driver = new Driver([agent("docs", { registration }), agent("old", { state: "working", retained: true })]);
  expect(driver.screen).toMatch(/docs +unresolved.*it reported no pane.*old +retained/s);
  expect(driver.scene.motions).toEqual([]);
  expect([...driver.type(`${ENTER}fxXr`), ...driver.state.overlays]).toEqual([]);
  expect(driver.screen).toContain("docs owns no pane");
});
