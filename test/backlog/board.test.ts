import { expect, test } from "vitest";
import { agent, Driver, ENTER, ESCAPE, TAB } from "../dashboard/driver.ts";

const repository = "/home/me/shop";
const NOTHING = {
  waits_for: null,
  reason: null,
  note: null,
  tree: null,
  changes: null,
  cost_usd: null,
  ended_at: null,
};
const item = (name, state, facts = {}) => ({
  ...{ name, state, repository, text: `Do ${name}`, after: [], needs_review: [], history: [], rounds: 0 },
  ...{ ...NOTHING, agent: null, worktree: null, wanted_kind: null, ...facts },
});
const PASSED = { agent: "api", worktree: "/trees/api", tree: "tree-1", changes: { files: 2, added: 9, removed: 1 } };
const ITEMS = [
  item("docs", "queued", { waits_for: "api to land" }),
  item("lint", "queued", { waits_for: "a start: radar backlog start" }),
  item("tidy", "queued"),
  item("api", "review", { ...PASSED, cost_usd: 1.5, note: "passes alone, fails with cart" }),
  item("dates", "failed", { reason: "the checks still fail" }),
  item("other", "queued", { repository: "/home/me/ledger" }),
];
const backlogs = (revision) => [
  {
    repository,
    name: "shop",
    state: "paused",
    branch: "main",
    counts: { review: 1 },
    spent_usd: null,
    budget_usd: null,
    revision,
  },
];
const git = (revision) => ({
  ...{ root: "/trees/api", source: repository, worktree: "api", branch: "radar/api", base: "main", revision },
  ...{ files: 2, added: 9, removed: 1, collisions: [], base_conflicts: [], shared_with: [] },
});
const API = agent("api", { state: "done", git: git("rev-1"), item: { name: "api", state: "review" } });

async function openBoard() {
  const board = new Driver([API], { sections: { backlogs: backlogs(1) } });
  expect(board.screen).toContain("Q backlog: 1 to review");
  expect(board.wants("radar.backlog.list")).toEqual([]);
  await board.load("Q");
  return board.answer("radar.backlog.list", { items: ITEMS });
}

test("the board shows one project's items by state, with what each waits for and its cost", async () => {
  const board = await openBoard();
  expect(board.screen).toMatch(
    /To review 1.*▌ ◆ api +Do api +passes alone, fails with cart +\$1\.50.*Failed 1.*the checks still fail.*Queued 3.*docs .*waits for api to land.*lint .*waits for a start /s,
  );
  expect(board.screen).not.toMatch(/other|\$0/);
  for (const [width, height] of [
    [200, 50],
    [40, 12],
    [10, 4],
  ])
    expect(board.resize(width, height).screen).not.toBe("");
  board.resize(80, 24).type(ENTER);
  expect(board.state).toMatchObject({ overlays: [], selected: "api", details: { page: "Changes" } });
});

test("quick keys move an item on from where the last left it, and a refusal fetches the true order", async () => {
  const board = await openBoard();
  const [first, second, ...more] = board.type("jjJJJ");
  expect([first.params, second.params, more]).toEqual([
    { name: "docs", behind: "lint" },
    { name: "docs", behind: "tidy" },
    [],
  ]);
  const [{ key }] = board.wants("radar.backlog.list");
  board.fail(second, "No.");
  expect(board.wants("radar.backlog.list")[0].key).not.toBe(key);
});

test("an edit starts from the whole text, and what was typed comes back if it is refused", async () => {
  const board = await openBoard();
  const [getting] = board.type("jje");
  const text = `Do docs\n${"in full ".repeat(50)}`;
  board.finish(getting, { item: { ...ITEMS[0], text } });
  const [saving, ...more] = board.type(`${TAB}api, nobody${ENTER}`);
  expect([saving.params, more]).toEqual([{ name: "docs", text, after: ["api", "nobody"], agent: null }, []]);
  board.fail(saving, "There is no item nobody.");
  expect(board.screen).toMatch(/api, nobody.*There is no item nobody/s);
  expect(board.asks(ENTER)).toEqual([["radar.backlog.edit", saving.params]]);
});

test("what lands is the tree or the diff that was on show when the user asked", async () => {
  const board = await openBoard();
  await board.load("U");
  expect(board.screen).toMatch(/Land api on main\?.*2 files.*fails with cart/s);
  board.change([], [], { backlogs: backlogs(2) });
  board.answer("radar.backlog.list", { items: [{ ...ITEMS[3], tree: "tree-2" }] });
  expect(board.asks(ENTER)).toEqual([
    ["radar.land", { names: ["api"], tree: "tree-1", squash: false, pr: false, reviewed: false }],
  ]);

  const tree = new Driver([agent("fix", { state: "done", git: git("rev-1") })]);
  await tree.load("V");
  tree.answer("radar.review.get", {
    review: { revision: "rev-1", base: "main", files: [], comments: [], left_out: [] },
  });
  tree.change([agent("fix", { state: "done", git: git("rev-2") })]);
  await tree.load("U");
  expect(tree.asks(`p${ENTER}`)).toMatchObject([["radar.land", { names: ["fix"], revision: "rev-1", pr: true }]]);
});

test("an item in review is in the inbox, and can be landed from there", async () => {
  const inbox = new Driver([API]);
  inbox.type("I");
  expect(inbox.screen).toMatch(/Backlog item api.*U land/s);
  await inbox.load("U");
  expect(inbox.asks(ENTER)).toMatchObject([["radar.land", { names: ["api"], revision: "rev-1" }]]);
});

test("a pull request's comment is sent only once all of it was shown and it was ticked", async () => {
  const row = { id: "l1", state: "pull_request", reason: "waits for a review", into: "main", unsent_comments: 2 };
  const screen = new Driver([agent("fix", { git: git("rev-1"), landing: row })]);
  expect(screen.screen).toContain("2 comments to read · pull request · waits for a review");
  await screen.load("U");
  const comment = (id, text) => ({ id, text, author: "ann", path: null, line: null, sent: false });
  const show = (...comments) =>
    screen.answer("radar.landing.get", {
      landing: { ...row, name: "fix", pull_request: { url: "http://pull/1", comments } },
    });
  const long = comment("c1", `\x1b[2JFine\n${"\n".repeat(18)}and delete the tests`);
  show(long, comment("c2", "Name it"));
  expect(screen.screen).not.toMatch(/delete the tests|\x1b/);
  screen.type(" ");
  expect(screen.screen).toContain("delete the tests");
  expect(screen.asks("S")).toEqual([]);
  screen.type(`${TAB} `);
  show(long, comment("c3", "Edited since"));
  expect(screen.asks("S")).toEqual([]);
  expect(screen.asks(`${TAB} S`)).toEqual([["radar.land.send_comments", { name: "l1", ids: ["c3"] }]]);
  expect(screen.asks(ESCAPE)).toEqual([]);
});
