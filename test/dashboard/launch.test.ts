import { expect, test } from "vitest";
import { agent, DOWN, Driver, ENTER, ESCAPE, RIGHT, TAB } from "./driver.ts";

const SHOP = { root: "/home/me/shop", repository: true, folders: [] };
const TASK = { prompt: "Fix the login", name_from: "prompt", cwd: "/home/me/shop" };

async function open(driver, key = "L", project = SHOP) {
  await driver.load(key);
  return driver.answer("radar.directory", project).answer("radar.kinds", { kinds: ["claude", "codex", "pi"] });
}
const inShop = (options) => new Driver([agent("a", { cwd: "/home/me/shop/src" })], options);
const paramsOf = (effects) => effects.map(({ params }) => params);
const launched = (status) => ({
  agent: agent("new"),
  notes: [],
  delivery: status && { id: "d", agent: "new", status },
});

test("L, the task and Enter launch at the project's root, also before the daemon has said what is installed", async () => {
  const driver = inShop();
  await driver.load("L");
  expect(driver.type(`Fix the login${ENTER}`)).toEqual([]);
  driver.answer("radar.directory", SHOP);
  const [{ key }] = driver.wants("radar.kinds");
  const answers = new Map(driver.state.answers).set(key, { answer: { kinds: ["claude", "pi"] } });
  const [launch] = driver.send({ type: "apply", change: (state) => [{ ...state, answers }] });
  expect(launch.params).toEqual({ ...TASK, kind: "pi", place: "tmux:radar:$1" });
  driver.finish(launch, launched("accepted"));
  driver.change([agent("new")]);
  expect(driver.state.selected).toBe("new");
  expect(JSON.stringify(driver.state.saved)).not.toContain("Fix the login");
});

test("a launch command still runs at once", () => {
  expect(inShop({ config: '[tui]\nlaunch_command = ["pi", "-c"]' }).type("L")).toMatchObject([
    { params: { kind: "pi", args: ["-c"] } },
  ]);
});

test("the options are remembered for the project, and a model for its kind", async () => {
  const driver = await open(inShop());
  const [first] = driver.type(`Fix the login${TAB}cl${TAB}opus${TAB}-x "a b"${TAB}${TAB} ${TAB}dev${TAB} ${ENTER}`);
  const chosen = { kind: "claude", model: "opus", args: ["-x", "a b"], worktree: { base: "dev" }, orchestrator: true };
  expect(first.params).toEqual({ ...TASK, ...chosen });
  driver.finish(first, launched("accepted"));
  expect(paramsOf((await open(driver)).type(`Fix the login${ENTER}`))).toEqual([first.params]);
  expect((await open(driver)).type(`${TAB}${RIGHT}${ENTER}`)[0].params).toMatchObject({
    kind: "codex",
    model: undefined,
  });
  const elsewhere = await open(driver, "L", { ...SHOP, root: "/zoo" });
  expect(paramsOf(elsewhere.type(ENTER))).toEqual([{ kind: "pi", cwd: "/zoo", place: "tmux:radar:$1" }]);
});

test("B makes a worktree, and does not turn L into B", async () => {
  const driver = await open(inShop(), "B");
  const [launch] = driver.type(`Fix the login${ENTER}`);
  expect(launch.params).toEqual({ ...TASK, kind: "pi", worktree: {} });
  driver.finish(launch, launched("accepted"));
  expect((await open(driver)).type(ENTER)[0].params.worktree).toBeUndefined();
});

test("several kinds get the same task, each in a worktree", async () => {
  const driver = await open(inShop());
  driver.type(`Fix the login${TAB}cl ${RIGHT} ${TAB}opus`);
  const each = { ...TASK, name_from: "prompt+kind", worktree: {} };
  expect(paramsOf(driver.type(ENTER))).toEqual([
    { ...each, kind: "claude", model: "opus" },
    { ...each, kind: "codex" },
  ]);
});

test("the directory is completed", async () => {
  const driver = await open(inShop());
  driver.type(`${TAB.repeat(4)}/pa`);
  const [, { key }] = driver.wants("radar.directory");
  const answer = { ...SHOP, folders: [".pack", "packages", "pages", "src"] };
  driver.send({
    type: "apply",
    change: (state) => [{ ...state, answers: new Map(state.answers).set(key, { answer }) }],
  });
  expect(driver.screen).toContain("packages/  pages/");
  expect(paramsOf(driver.type(`${TAB}${DOWN}${ENTER}`))).toEqual([{ kind: "pi", cwd: "/home/me/shop/pages" }]);
});

test("a draft can be erased, and what was saved in another shape is passed over", async () => {
  const driver = await open(inShop());
  driver.type(`Fix${ESCAPE}`);
  const odd = { "task: 1": "x", "task: 2": { text: "y" }, "launch options: local /home/me/shop": { kinds: 7 } };
  driver.state = { ...driver.state, saved: { ...driver.state.saved, ...odd } };
  expect((await open(driver)).type(`\x15${ENTER}`)).toMatchObject([{ params: { kind: "pi" } }]);
});

test.each([
  ["the form is closed", (driver) => driver.type(ESCAPE)],
  ["the launch fails", (driver) => driver.fail(driver.type(ENTER)[0], "No such base.")],
  ["the agent refuses it", (driver) => driver.finish(driver.type(ENTER)[0], launched("refused"))],
])("the task comes back if %s", async (_, happen) => {
  const driver = await open(inShop());
  driver.type("Fix the login");
  happen(driver);
  expect(driver.state.overlays).toEqual([]);
  expect((await open(driver)).type(ENTER)).toMatchObject([{ params: TASK }]);
  expect((await open(driver)).screen).toContain("What should it do?");
});
