import { expect, test } from "vitest";
import { agent, ago, DOWN, Driver, ENTER, ESCAPE, TAB } from "./driver.ts";

const trio = (): Driver => new Driver([agent("a", { detail: "busy" }), agent("b"), agent("c", { workspace: "zoo" })]);

function visits(driver: Driver, keys: string): (string | null)[] {
  return [...keys].map((key) => {
    driver.type(key);
    return driver.state.selected;
  });
}

test("moving skips headings and details, and stops at the ends", () => {
  expect(visits(trio(), "kjjjkgG")).toEqual(["a", "b", "c", "c", "b", "a", "c"]);
});

test("n begins at the most urgent when the selection happens to rest on a lesser one", () => {
  const [a, b, c] = ["done", "done", "blocked"].map((state, index) =>
    agent("abc"[index], { state, since: ago(9 - index) }),
  );
  expect(visits(new Driver([a, b, c]), "nnnn")).toEqual(["c", "a", "b", "c"]);
});

test("n visits the blocked, the lost and the done, oldest first, and N goes back", () => {
  const driver = new Driver([
    agent("a"),
    agent("b", { state: "done" }),
    agent("c", { state: "lost" }),
    agent("d", { state: "blocked", since: ago(5) }),
    agent("e", { state: "blocked", since: ago(50) }),
  ]);
  expect(visits(driver, "nnnnnNgN")).toEqual(["e", "d", "c", "b", "e", "b", "a", "b"]);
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

test("a confirmation starts on Cancel and keeps its target while the fleet changes", () => {
  const driver = trio();
  expect(driver.type(`x${ENTER}`)).toEqual([]);
  driver.type("x");
  driver.change([agent("0", { state: "blocked" })]);
  expect(driver.screen).toContain("Stop a?");
  expect(driver.type(TAB + ENTER)).toEqual([{ type: "stop", id: "a" }]);
});

test("a confirmation sends nothing if its target was restarted meanwhile", () => {
  const driver = trio();
  driver.type("r");
  driver.change([agent("a", { pid: 101 })]);
  expect(driver.type(TAB + ENTER)).toEqual([]);
  expect(driver.screen).toContain("a changed meanwhile");
});

test("an action that does not apply says why", () => {
  const driver = trio();
  expect(driver.type("SmRD")).toEqual([]);
  expect(driver.screen).toContain("a is still running. x stops it.");
  driver.change([agent("a", { state: "lost", location: null, recoverable: true })]);
  expect(driver.screen).toContain("1 agent can be brought back: press R.");
  expect(driver.type(`${ENTER}SRD${TAB}${ENTER}`).map(({ type }) => type)).toEqual(["start", "recover", "forget"]);
});

test("while the daemon is away the last tree stays, keys move, and nothing is sent", () => {
  const driver = trio();
  driver.send({ type: "disconnected", cause: "It crashed." });
  expect(driver.type(`j${ENTER}`)).toEqual([]);
  expect(driver.screen).toMatch(/STALE.*It crashed\..*▌└─ · b.*nothing was sent/s);
});

test("Enter opens one view at a time", () => {
  const driver = trio();
  expect(driver.type(ENTER + ENTER)).toEqual([{ type: "view", id: "a", mode: "open" }]);
  driver.send({ type: "viewEnded", failure: null });
  expect(driver.type("o")).toEqual([{ type: "view", id: "a", mode: "attach" }]);
});

test.each(["before", "after"])("an agent that ends just %s its view does is reported", (when) => {
  const driver = trio();
  const end = (): void => driver.change([agent("a", { state: "exited", exit: { code: 3, signal: null, at: ago(0) } })]);
  driver.type(ENTER);
  if (when === "before") end();
  driver.send({ type: "viewEnded", failure: null });
  if (when === "after") end();
  expect(driver.screen).toContain("a has ended (exited: status 3).");
});

test("the launch form offers the installed kinds, in the selected agent's directory", () => {
  const driver = trio();
  expect(driver.type("L")).toEqual([{ type: "listKinds" }]);
  driver.send({ type: "kinds", kinds: ["pi", "claude", "codex"] });
  expect(driver.type(`c${DOWN}${ENTER}`)).toEqual([{ type: "launch", program: "codex", directory: "/home/me/shop" }]);

  driver.send({ type: "launched", id: "new" });
  driver.change([agent("new")]);
  expect(driver.state.selected).toBe("new");
});

test("the launch form takes any program and directory, before the kinds are known", () => {
  const driver = new Driver([]);
  expect(driver.type(`Lqemu${TAB}/sub${ENTER}`).at(-1)).toEqual({
    type: "launch",
    program: "qemu",
    directory: "/work/sub",
  });
});

test("a paste is never a run of keys, and Ctrl-c quits from anywhere", () => {
  const driver = trio();
  expect(driver.type("\x1b[200~jx\t\rq\x1b[201~")).toEqual([]);
  expect(driver.state).toMatchObject({ selected: "a", overlay: null });
  expect(driver.type("L\x03").at(-1)).toEqual({ type: "quit" });
});

test("a click selects a row, and a second click opens it", () => {
  const driver = trio();
  const line = driver.screen.split("\n").findIndex((text) => text.includes("· b ·"));
  const click = `\x1b[<0;10;${line + 1}M\x1b[<0;10;${line + 1}m`;
  expect(driver.type(click)).toEqual([]);
  expect(driver.type(click)).toEqual([{ type: "view", id: "b", mode: "open" }]);
});

test("the switcher starts on the most urgent agent, and closes once it has switched", () => {
  const driver = new Driver([agent("a"), agent("b", { state: "blocked" })], { popup: true });
  expect(driver.screen).not.toContain("Overview");
  expect(driver.type(`xL${ENTER}`)).toEqual([{ type: "view", id: "b", mode: "open" }]);
  expect(driver.send({ type: "viewEnded", failure: "No such pane." })).toEqual([]);
  driver.type(ENTER);
  expect(driver.send({ type: "viewEnded", failure: null })).toEqual([{ type: "quit" }]);
  expect(driver.type(ESCAPE)).toEqual([{ type: "quit" }]);
});

test("attention is announced as the settings ask", () => {
  const push = { type: "attention", at: ago(0), agent: agent("a", { state: "blocked", detail: "rm\x1b[2J" }) } as const;
  expect(trio().send({ ...push, terminal: "none" })).toEqual([]);
  expect(trio().send({ ...push, terminal: "osc9" })).toEqual([
    { type: "notify", sequence: "\x1b]9;Radar: a is blocked (rm)\x1b\\" },
  ]);
});
