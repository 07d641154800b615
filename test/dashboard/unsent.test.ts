import { expect, test } from "vitest";
import { agent, Driver, ENTER } from "./driver.ts";

const git = (revision) => ({
  ...{ root: "/w/a", worktree: "a", branch: "radar/a", revision, files: 1, added: 1, removed: 0 },
  ...{ collisions: [], base_conflicts: [], shared_with: [] },
});
const FILE = { path: "b.txt", old_path: null, change: "added", added: 1, removed: 0, version: "v" };
const REVIEW = { name: "a", base: "main", revision: "r1", since: false, files: [FILE], comments: [], left_out: [] };

/** A new dashboard, with what `before` had saved. */
function dashboard(before?: Driver) {
  const driver = new Driver([agent("a", { git: git("r1") })]);
  driver.state = { ...driver.state, saved: JSON.parse(JSON.stringify(before?.state.saved ?? {})) };
  return driver;
}

async function reviewing(before?: Driver) {
  const driver = dashboard(before);
  await driver.load("V");
  return driver.answer("radar.review.get", { review: REVIEW });
}

test("a comment that is being typed outlasts the dashboard, until the daemon has it", async () => {
  const first = await reviewing();
  first.type(`${ENTER}Why this`);
  const second = await reviewing(first);
  const [refused] = second.type(`${ENTER}?${ENTER}`);
  expect(refused.params).toMatchObject({ path: "b.txt", text: "Why this?" });
  second.fail(refused, "The disk is full.");
  const [saving] = second.type(ENTER);
  expect(saving.params.text).toBe("Why this?");
  second.finish(saving, { id: saving.params.id });
  expect(second.state.saved).toEqual({});
});

test("finish is held to the diff on show, and not to newer work that the page has yet to fetch", async () => {
  const driver = await reviewing();
  driver.change([agent("a", { git: git("r2") })]);
  expect(await driver.load("F")).toMatchObject([{ method: "radar.worktree.try_finish", params: { seen: "r1" } }]);
});

test("an edited message of a finish is kept until the work is finished", async () => {
  const merge = { name: "a", into: "main", files: 1, uncommitted: 1, conflicts: [], in_the_way: [], left_out: [] };
  const steps = { name: "a", branch: "radar/a", stops: "a", forgets: ["a"], kept: [], notes: [] };
  const open = async (driver) =>
    driver.finish((await driver.load("F"))[0], { finish: { ...steps, merge, message: "Add", refusal: null } });
  const first = dashboard();
  await open(first);
  first.fail(first.type(` the route${ENTER}`)[0], "A hook failed.");
  const second = dashboard(first);
  await open(second);
  const [finishing] = second.type(ENTER);
  expect(finishing.params.message).toBe("Add the route");
  second.finish(finishing, { finish: { ...steps, merge: { ...merge, how: "merge", commit: "abc" } } });
  expect(second.state.saved).toEqual({});
});

test.each([
  ["refused", true],
  ["observed", false],
])("the queued prompt of a fork is saved, and if it is %s, offered again: %s", async (status, offered) => {
  const first = dashboard();
  await first.load("%");
  const delivery = { id: "d", agent: "a-fork", status: "queued", message: null };
  first.finish(first.type(`Try a cache${ENTER}`)[0], { agent: agent("a-fork"), notes: [], delivery });
  const second = dashboard(first);
  const asked = (await second.load("L")).find(({ method }) => method === "radar.op.get");
  second.finish(asked, { operation: { delivery: { ...delivery, status } } });
  expect(second.screen.includes("Try a cache")).toBe(offered);
});

test("words that follow a refused reply are not taken for the keys of Changes", async () => {
  const driver = await reviewing();
  driver.send({ type: "disconnected", cause: "It has stopped." });
  driver.type(`rfix it${ENTER}`);
  expect(driver.state.overlays).toEqual([]);
});
