import { expect, test } from "vitest";
import { DEFAULT_KEYS } from "../../src/config/keys/defaults.ts";
import { CORE } from "../../src/dashboard/core.ts";
import { FEATURES } from "../../src/entries/dashboard.ts";
import { agent, ago, blocked, Driver, ENTER, ESCAPE, inTab, TAB } from "./driver.ts";

const trio = (options) =>
  new Driver([agent("a", { detail: "busy" }), agent("b"), agent("c", { workspace: "zoo" })], options);
const YES = TAB + ENTER;

test("every key of the tree has an action", () => {
  expect(DEFAULT_KEYS.tree.filter(({ action }) => ![CORE, ...FEATURES].some((part) => part.actions?.[action]))).toEqual(
    [],
  );
});

test("a confirmation starts on Cancel, lists the losses, and keeps its target through a re-sort", () => {
  const driver = new Driver([agent("a", { state: "working", background: 2 }), agent("b")]);
  expect(driver.type(`sx${ENTER}`)).toEqual([]);
  driver.change([blocked("b")]);
  driver.type("x");
  driver.change([blocked("0")]);
  expect(driver.screen).toMatch(/Stop a\?.*its running turn.*2 background tasks.*\[ Cancel \]/s);
  expect(driver.asks(YES)).toEqual([["radar.agent.stop", { agent: "a" }]]);
});

test.each([
  ["restarted", (driver) => driver.change([agent("a", { pid: 101 })]), "a changed meanwhile"],
  ["gone", (driver) => driver.change([], ["a"]), "a changed meanwhile"],
  ["out of reach", (driver) => driver.send({ type: "disconnected", cause: "It crashed." }), "nothing was sent"],
])("a confirmation sends nothing if its target is %s", (_, happen, why) => {
  const driver = trio();
  driver.type("r");
  happen(driver);
  expect(driver.type(YES)).toEqual([]);
  expect(driver.screen).toContain(why);
});

test("the mouse hits only a confirmation's buttons, and a setting skips it", () => {
  const driver = trio();
  driver.type("x");
  expect([...driver.click("shop"), ...driver.click("Its process")]).toEqual([]);
  expect(driver.click(" Stop  ")).toMatchObject([{ method: "radar.agent.stop" }]);
  expect(trio({ config: "[tui]\nconfirm = false" }).asks("x")).toEqual([["radar.agent.stop", { agent: "a" }]]);
});

test("an outcome follows its request, and a failure stays until c", () => {
  const driver = trio();
  const [first] = driver.type(`x${YES}`);
  expect(driver.screen).toContain("Stopping a…");
  driver.fail(first, `It would not. ${"Really. ".repeat(30)}`);
  driver.finish(driver.type(`jx${YES}`)[0], {});
  driver.type("jk");
  expect(driver.screen).toMatch(/It would not\..*…\n Stopped b\./);
  driver.type("c");
  expect(driver.screen).not.toMatch(/would not|Stopped/);
});

test("a tab is closed whole, or refused whole", () => {
  const [a, b] = ["a", "b"].map((name) => agent(name, { location: inTab("t"), tab: "ci" }));
  const driver = new Driver([a, b]);
  driver.type("X");
  expect(driver.screen).toMatch(/Close the tab ci\?.*the agent a.*the agent b/s);
  expect(driver.asks(YES)).toEqual([["radar.pane.close", { pane: "tmux:radar:%1", tab: true, force: true }]]);
  driver.type("X");
  driver.change([agent("new", { location: inTab("t") })]);
  expect(driver.type(YES)).toEqual([]);
  driver.change([{ ...b, registration: { owner: "s", join: "joined" } }]);
  driver.type("X");
  expect(driver.screen).toContain("b is a worker that only its owner closes");
});

test("a worker restarts only while idle, and only a registered lead is enrolled", () => {
  const driver = new Driver([
    agent("a", { state: "working", registration: { owner: "s", join: "joined" } }),
    agent("b", { registration: { owner: null, join: "joined", enrolled: false } }),
  ]);
  expect(driver.type("Er")).toEqual([]);
  expect(driver.screen).toContain("restarts only an idle worker");
  expect(driver.asks(`jE${YES}`)).toEqual([["radar.agent.enrol", { agent: "b" }]]);
});

test("marked agents are stopped and prompted together", () => {
  const driver = trio();
  driver.type("vv");
  expect(driver.screen).toContain("2 marked");
  expect(driver.asks(`ihi${ENTER}`)).toEqual(
    ["a", "b"].map((name) => ["radar.agent.prompt", { agent: name, text: "hi" }]),
  );
  expect(driver.state.marked.size).toBe(0);
  driver.type(ESCAPE);
  driver.type("kkvv");
  expect(driver.asks(`x${YES}`)).toEqual(["a", "b"].map((name) => ["radar.agent.stop", { agent: name }]));
  expect(driver.state.marked.size).toBe(0);
});

test("an action that does not apply says why", () => {
  const driver = trio();
  expect(driver.type("SmRD")).toEqual([]);
  expect(driver.screen).toContain("a is still running. x stops it.");
  driver.change([agent("a", { state: "lost", location: null, recoverable: true })]);
  expect(driver.screen).toContain("1 agent can be brought back: press R.");
  expect(driver.asks(`${ENTER}SRD${YES}`).map(([method]) => method)).toEqual([
    "radar.agent.start",
    "radar.agent.recover",
    "radar.agent.forget",
  ]);
});

test("while the daemon is away the last tree stays, keys move, and nothing is sent", () => {
  const driver = trio();
  driver.send({ type: "disconnected", cause: "It crashed." });
  expect(driver.type(`j${ENTER}`)).toEqual([]);
  expect(driver.screen).toMatch(/STALE.*▌ {2}· π b.*agents are fine.*It crashed\..*nothing was sent/s);
});

test("Enter opens one view at a time, and the selection follows the hops", () => {
  const driver = trio();
  const views = driver.type(ENTER + ENTER);
  expect(views).toMatchObject([{ type: "view", target: { agent: "a" }, mode: "open", order: ["a", "b", "c"] }]);
  expect(driver.wants("radar.screen.peek")).toEqual([]);
  driver.state = views[0].onShown(driver.state);
  driver.finish(views[0], { intent: "back", target: { agent: "c" } });
  expect(driver.type("o")).toMatchObject([{ target: { agent: "c" }, mode: "attach" }]);
});

test.each(["before", "after"])("an agent that ends just %s its view does is reported", (when) => {
  const driver = trio();
  const end = () => driver.change([agent("a", { state: "exited", exit: { code: 3, signal: null, at: ago(0) } })]);
  const [view] = driver.type(ENTER);
  if (when === "before") end();
  driver.finish(view, { intent: "back", target: { agent: "a" } });
  if (when === "after") end();
  expect(driver.screen).toContain("a has ended (exited: status 3).");
});

test("a paste is never a run of keys, and Ctrl-c quits from anywhere", () => {
  for (const opening of ["", TAB, "x", "I", "O", "?"]) {
    const driver = new Driver([blocked("a"), agent("b")]);
    driver.type(opening);
    const { screen } = driver;
    expect(driver.type("\x1b[200~1jx\t\rq\x1b[201~")).toEqual([]);
    expect(driver.screen).toBe(screen);
    expect(driver.type("\x03")).toEqual([{ type: "quit" }]);
  }
});

test("the switcher starts on the most urgent agent, and closes once it has switched", () => {
  const driver = new Driver([agent("a"), blocked("b")], { popup: true });
  expect(driver.screen).not.toContain("Overview");
  const [view, ...others] = driver.type(`xL${ENTER}`);
  expect([view.target, others]).toEqual([{ agent: "b" }, []]);
  expect(driver.fail(view, "No such pane.")).toEqual([]);
  expect(driver.finish(driver.type(ENTER)[0], null)).toEqual([{ type: "quit" }]);
  expect(driver.type(ESCAPE)).toEqual([{ type: "quit" }]);
});

test("attention is announced as the settings ask", () => {
  const push = { type: "attention", at: ago(0), agent: agent("a", { state: "blocked", detail: "rm\x1b[2J" }) };
  expect(trio().send({ ...push, terminal: "none" })).toEqual([]);
  expect(trio().send({ ...push, terminal: "osc9" })).toEqual([
    { type: "notify", sequence: "\x1b]9;Radar: a is blocked (rm)\x1b\\" },
  ]);
});
