import { existsSync, mkdtempSync, readdirSync, realpathSync, rmSync, utimesSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { advance, checkoutsCutOff, undoCutAdvance } from "../../src/system/git/advance.ts";
import { Git } from "../../src/system/git/git.ts";
import { makeRepository } from "./repo.ts";

/** A checkout at `tip`, and a commit after it that changes, adds and deletes files. */
function prepare() {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "radar-test-")));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const env = { PATH: process.env.PATH, HOME: home, TMPDIR: home };
  const main = makeRepository({ home, env }, join(home, "main"), { ".gitignore": "*.local\n", mine: "0" });
  const tip = main.commit({ a: "old", gone: "old", m: "old", z: "old", "turns/file": "old" });
  main.git("rm", "--quiet", "-r", "gone", "turns");
  main.write({ a: "new", b: "new", m: "new", z: "new", turns: "new", "x.local/in": "new" });
  main.git("add", "--force", "x.local");
  const commit = main.commit({});
  main.git("reset", "--quiet", "--hard", tip);
  const [git, scratches] = [Git.at(main.path, env), join(home, "scratch")];
  return {
    ...{ home, main, tip, commit },
    move: () => advance(git, { ref: "refs/heads/main", tip, commit }, "radar: merge", scratches),
    undo: () => undoCutAdvance(git, scratches),
    state: () => [main.git("rev-parse", "main"), main.git("status", "--porcelain")],
  };
}

test("only the expected branch moves, only from the expected commit, and over none of the user's files", async () => {
  const { home, main, tip, commit, move, state } = prepare();
  const refused = async (words) => {
    const before = state();
    await expect(move()).rejects.toThrow(words);
    expect(state()).toEqual(before);
  };
  main.git("reset", "--quiet", "--hard", "HEAD^");
  await refused("expected");
  main.git("reset", "--quiet", "--hard", tip);
  main.git("checkout", "--quiet", "-b", "other");
  await refused("another branch");
  main.git("checkout", "--quiet", "main");
  for (const name of ["x.local", "turns/own.local", "b", "a"]) {
    main.write({ [name]: "the user's" });
    await refused(name);
    expect(main.read(name)).toBe("the user's");
    rmSync(join(main.path, name));
  }

  main.write({ a: "old", mine: "1" }).git("add", "mine");
  utimesSync(join(main.path, "a"), 1, 1);
  main.executable(".git/hooks/post-merge", "git rev-parse ORIG_HEAD HEAD > .git/said");
  main.executable(".git/hooks/post-index-change", "git update-ref refs/heads/main main^ 2>> .git/tried; true");
  await move();
  rmSync(join(main.path, ".git/hooks/post-index-change"));
  expect([...state(), main.read(".git/said")]).toEqual([commit, "M  mine", `${tip}\n${commit}\n`]);
  expect(main.read(".git/tried")).toContain("main.lock");
  expect(readdirSync(home).filter((name) => name.startsWith("radar-advance"))).toEqual([]);
});

test.each([
  ["amid its files", "filter"],
  ["between its files and the branch", "hook"],
])("a move that is killed %s is undone, and edits made since stay", async (_, how) => {
  const { main, tip, commit, move, undo, state } = prepare();
  // This ends the move's own process group. The note is hidden, as if the daemon had died with it.
  const kill = "mv .git/radar-advance .git/hidden; kill -9 0";
  const trigger = how === "hook" ? ".git/hooks/post-index-change" : ".git/info/attributes";
  if (how === "hook") main.executable(trigger, `test "$1" = 1 || exit 0; ${kill}`);
  else main.write({ [trigger]: "m filter=die" }).git("config", "filter.die.smudge", kill);
  await expect(move()).rejects.toThrow();
  rmSync(join(main.path, trigger));
  main.write({ ".git/radar-advance": main.read(".git/hidden"), mine: "1", z: "edited" });
  expect([main.read("a"), existsSync(join(main.path, ".git/refs/heads/main.lock"))]).toEqual(["new", true]);
  expect(checkoutsCutOff(join(main.path, ".git"))).toEqual([main.path]);

  await undo();
  expect(state()).toEqual([tip, expect.stringMatching(/^ M mine\n.M z$/)]);
  expect([main.read("z"), checkoutsCutOff(join(main.path, ".git"))]).toEqual(["edited", []]);
  main.git("checkout", "HEAD", "z");
  await move();
  expect(state()).toEqual([commit, " M mine"]);
});
