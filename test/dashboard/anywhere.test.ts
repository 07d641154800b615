import { expect, test } from "vitest";
import { COMMANDS } from "../../src/entries/commands.ts";
import { agent, blocked, Driver, ENTER, TAB } from "./driver.ts";

const CHOICES = ["Yes", "Yes, and don't ask again", "No"];
const asking = (text, dialog = {}, facts = {}) =>
  blocked("a", { dialog: { id: "1", text, cut: false, choices: CHOICES, ...dialog }, ...facts });
const YES = [["radar.agent.answer", { agent: "a", choice: "1", dialog: "1" }]];
const LONG = Array.from({ length: 30 }, (_, n) => `echo ${n}`).join("\n");

function showing(item, screen, options) {
  const driver = new Driver([item], options);
  driver.now += 1000;
  const text = [screen, ...CHOICES.map((label, at) => `${at + 1}. ${label}`)].join("\n");
  return screen === undefined ? driver : driver.answer("radar.screen.peek", { peek: { text, size: {} } });
}

test("a digit in the tree answers the dialog that stands whole on screen, once", () => {
  const driver = showing(asking("Run this?\nrm -r a"), "│ Run this? │\n│ $ rm -r a │");
  expect(driver.screen).toMatch(/1 yes +3 no/);
  expect(driver.asks("11")).toEqual(YES);
});

test.each([
  ["the screen has not arrived", asking("rm -r a"), undefined],
  ["the screen shows a longer command", asking("rm -r a"), "rm -r a/b"],
  ["its top is off the screen", asking(LONG), LONG],
  ["the agent cut it", asking("rm -r a", { cut: true }), "rm -r a"],
])("the digit first shows the request if %s, and a held key answers nothing", (_, item, screen) => {
  const driver = showing(item, screen);
  expect(driver.asks("1111")).toEqual([]);
  expect(driver.screen).toContain("a asks");
  const seen = [];
  let asked = [];
  while (asked.length === 0 && seen.length < 5) {
    driver.now += 1000;
    seen.push(driver.screen);
    asked = driver.asks("1");
  }
  expect(asked).toEqual(YES);
  for (const line of item.dialog.text.split("\n")) expect(seen.join()).toContain(`${line} `);
});

test.each(["", ".", "I"])("after %j, a digit is not for a dialog that has just changed", (opening) => {
  const driver = showing(asking("ls"), "ls");
  driver.type(opening);
  driver.change([asking("ls", { id: "2" })]);
  expect([driver.asks("1"), driver.screen]).toEqual([[], expect.stringContaining("just changed")]);
  driver.now += 1000;
  expect(driver.asks("1")).toEqual([["radar.agent.answer", { agent: "a", choice: "1", dialog: "2" }]]);
});

test("the inbox and the popup answer a request that fits, and first show one that does not", () => {
  for (const [keys, options] of [["I1"], ["1", { popup: true }]]) {
    expect(showing(asking("ls"), undefined, options).asks(keys)).toEqual(YES);
    const driver = showing(asking(LONG), undefined, options);
    expect([driver.asks(keys), driver.screen]).toEqual([[], expect.stringMatching(/a asks.*more lines/s)]);
  }
});

test("words answer a dialog only if it was on show before they were begun", () => {
  expect(showing(asking("ls")).asks(`ino${ENTER}`)).toEqual([
    ["radar.agent.answer", { agent: "a", text: "no", dialog: "1" }],
  ]);
  const driver = new Driver([agent("a")]);
  driver.change([asking("ls")]);
  expect(driver.asks(`igo on${ENTER}`)).toEqual([["radar.agent.prompt", { agent: "a", text: "go on" }]]);
});

test.each([
  ["the tree", "", {}],
  ["the inbox", "I", {}],
  ["the popup", "", { popup: true }],
  ["Changes", "V", {}],
  ["Changes in the popup", "V", { popup: true }],
  ["Changes from the inbox", "IV", {}],
])("interrupt, rename, fork, hand-off and finish work from %s", async (place, opening, options) => {
  const git = {
    worktree: "a",
    branch: "radar/a",
    files: 1,
    added: 1,
    removed: 0,
    collisions: [],
    base_conflicts: [],
    shared_with: [],
  };
  const driver = showing(asking("ls", {}, { git }), undefined, options);
  for (const key of opening) await driver.load(key);
  expect(driver.screen.includes("╭ Screen  Changes") && driver.state.focus === "details").toBe(
    place.includes("Changes"),
  );
  expect(driver.asks(`!,b${ENTER}`)).toEqual([
    ["radar.agent.interrupt", { agent: "a" }],
    ["radar.agent.rename", { agent: "a", name: "b" }],
  ]);
  await driver.load("%");
  expect(driver.asks(`try it${ENTER}`)).toEqual([
    ["radar.agent.fork", { agent: "a", worktree: true, prompt: "try it" }],
  ]);
  driver.finish(driver.type("h")[0], { kinds: ["pi", "codex"] });
  expect(driver.asks(ENTER)).toEqual([["radar.agent.handoff", { agent: "a", kind: "codex" }]]);
  expect(await driver.load("F")).toMatchObject([{ method: "radar.worktree.try_finish" }]);
});

test("a command goes after one confirmation, which for a shell starts on Cancel", () => {
  const driver = new Driver([agent("a")]);
  expect(driver.asks(`i/compact${ENTER}`)).toEqual([]);
  expect(driver.asks(ENTER)).toEqual([["radar.agent.prompt", { agent: "a", text: "/compact", as_command: true }]]);
  expect(driver.asks(`!make${ENTER}${ENTER}`)).toEqual([]);
  expect(driver.type(ENTER + TAB + ENTER)).toMatchObject([{ params: { text: "!make", as_command: true } }]);
});

test("the palette runs a launch line, takes the selected agent by default, and hides the request id", () => {
  const palette = (keys) => {
    const driver = new Driver([agent("api"), agent("web")]);
    driver.finish(driver.type("j:")[0], COMMANDS);
    return [driver.type(keys)[0]?.args?.join(" "), driver.screen];
  };
  expect(palette(`launch pi --cwd ~/x --prompt 'a b'${ENTER}`)[0]).toBe(
    "launch --yes pi --cwd /home/me/x --prompt a b",
  );
  expect(palette(`radar launch pi${ENTER}`)[0]).toBe("launch --yes pi");
  expect(palette(`agent explain${ENTER}`)[0]).toBe("agent explain --yes -- web");
  expect(palette(`agent fork --name api${ENTER}`)[0]).toBe("agent fork --yes web --name api");
  expect(palette(`agent fork --name x api${ENTER}`)[0]).toBe("agent fork --yes --name x api");
  const [, form] = palette(`agent fork${TAB}`);
  expect([/agent +web/.test(form), form.includes("request id")]).toEqual([true, false]);
});

test("the inbox's footer offers what works on its item", () => {
  const driver = showing(asking("ls", {}, { last_prompt: "List it" })).resize(160, 45);
  driver.type("I");
  expect(driver.screen).toMatch(/M mute +% fork +h hand off +, rename +\? help/);
});
