// Keys that were meant for something else, and text that must not be lost.

import { expect, test } from "vitest";
import { openForm } from "../../src/dashboard/overlays/form.ts";
import { SAVING_FAILED } from "../../src/dashboard/saved.ts";
import { update } from "../../src/dashboard/update/update.ts";
import { COMMANDS } from "../../src/entries/commands.ts";
import { intentIn } from "../../src/mux/tmux/viewer-keys.ts";
import { layOutArea } from "../../src/terminal/text-area.ts";
import { agent, blocked, DOWN, Driver, ENTER, ESCAPE, UP } from "./driver.ts";

const pair = () => new Driver([agent("a"), blocked("b")]);
const apply = (driver, change) => driver.send({ type: "apply", change: (state) => [change(state)] });
/** As commands, these would add a shell, answer b and attach to it. */
const WORDS = `aI1qj${DOWN}${ENTER}`;

test("what is typed while a view opens is no command, and Esc gives the view up for good", () => {
  const driver = pair();
  const [view] = driver.type(ENTER);
  driver.now += 1000;
  expect([driver.type(WORDS), driver.click("π b"), driver.state.selected]).toEqual([[], [], "a"]);
  expect(driver.screen).toContain("Esc gives up");
  driver.type(ESCAPE);
  const [next] = driver.type(`j${ENTER}`);
  expect([view.wanted(driver.state), next.wanted(driver.state)]).toEqual([false, true]);
  driver.finish(view, { intent: "back", target: { agent: "a" } });
  expect([driver.state.selected, next.wanted(driver.state)]).toEqual(["b", true]);
});

test("a view that is slow to open is given up by a fresh key, and not by a run of typing", () => {
  const driver = pair();
  const [view] = driver.type(ENTER);
  for (let word = 0; word < 8; word++, driver.now += 400) expect(driver.type(WORDS)).toEqual([]);
  driver.now += 400;
  expect([driver.visits("j"), view.wanted(driver.state)]).toEqual([["b"], false]);
});

test("a view that never opens is given up", () => {
  const driver = pair();
  const [state, view, timer] = update(driver.state, { type: "key", name: "enter", text: "" }, driver.now);
  driver.state = state;
  driver.finish(timer, undefined);
  expect(driver.screen).toContain("a took too long to open");
  expect(view.wanted(driver.state)).toBe(false);
});

test("typing that goes on after an agent has died under it is ignored until it pauses", () => {
  for (const cutOff of [
    (driver, view) => apply(driver, view.onCutOff),
    (driver) => driver.change([agent("a", { state: "exited" })]),
  ]) {
    const driver = pair();
    const [view] = driver.type(ENTER);
    apply(driver, view.onShown);
    cutOff(driver, view);
    driver.finish(view, { intent: "back", target: { agent: "a" } });
    for (let word = 0; word < 5; word++, driver.now += 400) expect(driver.type(WORDS)).toEqual([]);
    expect(driver.screen.match(/Keys are ignored/g)).toHaveLength(1);
    driver.now += 400;
    expect(driver.visits("j")).toEqual(["b"]);
  }
});

test("the words after a prompt box that was refused are no commands", () => {
  expect(pair().type(`gi${WORDS}`)).toEqual([]);
  const driver = pair();
  driver.type("Ii");
  driver.type(ESCAPE);
  driver.change([blocked("b", { dialog: { id: "2", choices: ["Delete"] } })]);
  for (const key of "ino, 1") {
    driver.now += 300;
    expect(driver.type(key)).toEqual([]);
  }
});

test("a hop that the daemon hears of seconds later is dropped", () => {
  const heard = (now) => intentIn("%window-renamed @0 intent next _v1 1000", now);
  expect([heard(1_001_500), heard(1_004_000)]).toEqual([{ intent: "next", viewer: "_v1" }, null]);
});

test("no inbox key acts on an item that has only just come up by itself", () => {
  for (const [before, after] of [
    [[], [blocked("b")]],
    [[agent("b", { state: "done" })], [blocked("b")]],
    [[agent("a", { state: "done" })], [agent("a"), blocked("b")]],
  ]) {
    const driver = new Driver(before);
    driver.type("I");
    driver.change(after);
    expect(driver.type(`1mzM${ENTER}j1`)).toEqual([]);
    driver.now += 1000;
    expect(driver.type("1")).toHaveLength(1);
  }
});

test("a launch that ends after the user has moved on leaves the selection alone", () => {
  for (const [keys, selected] of [
    ["", "c"],
    ["j", "b"],
  ]) {
    const driver = new Driver([agent("a"), agent("b")], { config: '[tui]\nlaunch_command = ["pi"]' });
    const [launch] = driver.type(`L${keys}`);
    driver.change([agent("c")]);
    driver.finish(launch, { agent: agent("c"), notes: [] });
    expect(driver.state.selected).toBe(selected);
  }
});

test("a prompt that one of several refused is sent again to that one alone", () => {
  const driver = pair();
  const [toA, toB] = driver.type(`vvigo${ENTER}`);
  driver.finish(toA, { delivery: { status: "delivered" } });
  driver.finish(toB, { delivery: { status: "refused" } });
  expect(driver.asks(ENTER)).toEqual([["radar.agent.prompt", { agent: "b", text: "go" }]]);
  expect(driver.type(`next${ENTER}`)).toHaveLength(2);
});

test("a draft survives the history, a late refusal and Ctrl-c", () => {
  const driver = pair();
  const [old] = driver.type(`iold${ENTER}draft${UP}${ESCAPE}`);
  driver.finish(old, { delivery: { status: "refused" } });
  apply(driver, (state) => SAVING_FAILED.set(state, true));
  expect(driver.type("i\x03")).toEqual([]);
  expect(driver.screen).toContain("- a prompt for a");
  driver.type(ESCAPE);
  expect(driver.screen).toContain("draft");
  const sent = (keys) => driver.type(keys + ENTER)[0].params.text;
  expect([sent(UP), sent(UP + UP), sent(`${UP}!${UP}${DOWN}`)]).toEqual(["old", "draft", "draft!"]);
  expect(driver.type("\x03")).toEqual([{ type: "quit" }]);
});

test("the prompt box wraps at spaces, and moves by words", () => {
  const laidOut = (cursor) => layOutArea({ text: "one two three\n漢字", cursor }, { width: 10, height: 3 });
  expect(laidOut(9)).toEqual({ rows: ["one two ", "three", "漢字"], cursor: { x: 1, y: 1 } });
  expect(laidOut(16).cursor).toEqual({ x: 4, y: 2 });
  expect(pair().type(`ione two\x1bb\x1b[1;5D<\x1bf>${ENTER}`)[0].params.text).toBe("<one> two");
});

function palette(line, agents = [agent("api"), agent("api-1")]) {
  const driver = new Driver(agents);
  driver.finish(driver.type(":")[0], COMMANDS);
  return [driver, driver.type(line + ENTER)[0]];
}

test("a whole command line runs as typed, for the agent that it names", () => {
  expect(
    ["agent answer api 1", "ls --json", 'agent get api --host="a b"'].map((line) => palette(line)[1].args),
  ).toEqual([
    ["agent", "answer", "--yes", "api", "1"],
    [
      ...COMMANDS.find(({ name, aliases }) => [name, ...(aliases ?? [])].includes("ls")).name.split(" "),
      "--yes",
      "--json",
    ],
    ["agent", "get", "--yes", "api", "--host=a b"],
  ]);
});

test("a command's late output waits beneath what is being typed", () => {
  const [driver, command] = palette("agent get api --json");
  driver.type("ihel");
  driver.send({ type: "apply", change: (state) => command.onOutput(state, { text: "one\ntwo", status: 0 }) });
  expect(driver.type(`lo${ENTER}${ESCAPE}`)[0].params.text).toBe("hello");
  expect(driver.screen).toMatch(/radar agent get.*two/s);
});

test("the note of a lost connection hides no typed text, and its key works over anything", () => {
  const driver = pair();
  driver.type(`i${"word ".repeat(80)}`);
  driver.send({ type: "disconnected", cause: "Gone." });
  expect(driver.screen).toMatch(/Prompt a.*\n(│.*│\n){12}╰─+╯/);
  expect(driver.type("\x12")).toEqual([{ type: "reconnect" }]);
});

test("a search on the alternate screen turns pages until one shows the term, the pages end, or a key stops it", () => {
  const pages = [
    ["Needle one", "a"],
    ["b", "c"],
    ["d", "needle two"],
    ["e", "f"],
  ];
  const driver = new Driver([agent("a")]);
  driver.finish(driver.type("l")[0], { text: "", alternate: true });
  let at = pages.length - 1;
  const peek = () => ({ peek: { text: [...pages[at], `working ${driver.now++}`].join("\n"), size: {} } });
  const follow = ([effect]) => {
    if (!effect?.onDone) return at;
    if (effect.params?.direction) at = Math.max(0, Math.min(3, at + (effect.params.direction === "up" ? -1 : 1)));
    const [state, ...effects] = effect.onDone(driver.state, peek());
    driver.state = state;
    return follow(effects);
  };
  expect([`/needle${ENTER}`, "n"].map((keys) => follow(driver.type(keys)))).toEqual([2, 0]);
  expect(driver.answer("radar.screen.peek", peek()).styleOf("Needle").inverse).toBe(true);
  expect([follow(driver.type("n")), driver.screen]).toEqual([0, expect.stringContaining('No "needle" further back')]);
  expect([follow(driver.type("Nj")), follow(driver.type("N"))]).toEqual([0, 2]);
});

test("such a search fits the pane first, and keeps its match in view in a pane that stays taller", () => {
  const driver = new Driver([agent("a")]);
  driver.finish(driver.type("l")[0], { text: "", alternate: true });
  const text = ["the needle", ...Array.from({ length: 200 }, (_, n) => `row ${n}`)].join("\n");
  expect(driver.answer("radar.screen.peek", { peek: { text, size: {} } }).screen).not.toContain("the needle");
  expect(driver.type(`/needle${ENTER}`)).toMatchObject([{ method: "radar.screen.fit" }]);
  expect(driver.screen).toContain("the needle");
});

test("a host that is out of touch makes the fleet partial, and its agents are not opened", () => {
  const sections = { hosts: [{ name: "box", problem: "Timed out." }] };
  const driver = new Driver([agent("box/far", { host: "box", stale: true })], { sections });
  expect(driver.type(ENTER)).toEqual([]);
  expect(driver.screen).toMatch(/PARTIAL.*box is not connected, so nothing was sent/s);
});

test("quitting asks while an unsent prompt cannot be saved, and goes ahead with the daemon away", () => {
  const driver = pair();
  driver.type(`idraft${ESCAPE}`);
  expect(driver.type("q")).toEqual([{ type: "quit" }]);
  apply(driver, (state) => SAVING_FAILED.set(state, true));
  expect([driver.type("q"), driver.type(ENTER)]).toEqual([[], []]);
  expect(driver.type("q\x03")).toEqual([{ type: "quit" }]);
  driver.send({ type: "disconnected", cause: "gone" });
  expect(driver.type(`\t${ENTER}`)).toEqual([{ type: "quit" }]);
});

test("a form asks before it drops words, and refuses a paste that it cannot hold whole", () => {
  const driver = pair();
  const submitted = [];
  const submit = (state, { note }) => submitted.push(note) && [state];
  const open = () =>
    apply(driver, (state) => openForm(state, { title: "Notes", fields: [{ key: "note", label: "Note" }], submit }));
  open();
  driver.type(ESCAPE);
  expect(driver.state.overlays).toEqual([]);

  open();
  driver.type("kept");
  driver.send({ type: "paste", text: "x".repeat(16_381) });
  expect(driver.screen).toContain("Over 16384 characters: not taken");
  driver.type(ESCAPE);
  expect(driver.screen).toContain("- Note: kept");
  driver.type(ENTER + ENTER);
  expect(submitted).toEqual(["kept"]);
  driver.type(ESCAPE);
  driver.type(`\t${ENTER}`);
  expect(driver.state.overlays).toEqual([]);
});
