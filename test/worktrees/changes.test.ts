import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findProgram } from "../../src/system/programs.ts";
import { LINES, startRepository } from "./repo.ts";

test("rows, collisions and the diff follow each turn, and git touches nothing and rests with the fleet", async () => {
  const { fleet, main, branchOff } = startRepository({ "a.txt": LINES, "old.txt": `${LINES}old\n`, "gone.txt": "x\n" });
  const log = join(fleet.home, "git.log");
  fleet.script("git", `echo "$2" >> ${log}; exec ${findProgram("git", "/usr/bin:/bin")} "$@"`);
  const [api, web] = [await branchOff("api"), await branchOff("web")];
  const turn = (name) => fleet.call("radar.agent.prompt", { agent: name, text: "go" });
  const rowOf = (name, git) => fleet.agent(name).becomes({ git });

  api.commit({ "a.txt": LINES.replace("line 2\n", "two\n") });
  api.git("mv", "old.txt", "moved.txt");
  rmSync(join(api.path, "gone.txt"));
  api.write({ "new.txt": "\x1b]0;x\x07one\r\ntwo\n", "huge.bin": Buffer.alloc(9 << 20), "small.bin": Buffer.alloc(4) });
  web.write({ "a.txt": LINES.replace("line 19\n", "nineteen\n") });
  // As if the agent's own git were at work.
  const index = api.git("rev-parse", "--path-format=absolute", "--git-path", "index");
  writeFileSync(`${index}.lock`, "");
  const untouched = () => [statSync(index).mtimeMs, main.git("count-objects")];
  const before = untouched();
  await Promise.all([turn("api"), turn("web")]);
  const overlap = { files: ["a.txt"], conflict: false };
  await rowOf("api", {
    branch: "radar/api",
    added: 3,
    removed: 2,
    files: 6,
    collisions: [{ agent: "web", ...overlap }],
  });
  await rowOf("web", { added: 1, removed: 1, collisions: [{ agent: "api", ...overlap }], shared_with: [] });

  web.write({ "a.txt": LINES.replace("line 2\n", "deux\n") });
  await turn("web");
  await rowOf("api", { collisions: [{ agent: "web", conflict: true, conflicts: ["a.txt"] }] });
  expect((await fleet.radar(["worktree", "list"])).stdout).toContain("web: conflicts with api: a.txt");

  const { stdout } = await fleet.radar(["worktree", "diff", "api", "--color", "always"]);
  for (const part of [
    "\x1b[32m+two\x1b[m",
    "\x1b[31m-line 2\x1b[m",
    "\x1b[32m+one\x1b[m",
    "rename to moved.txt",
    "huge.bin",
  ])
    expect(stdout).toContain(part);
  expect(untouched()).toEqual(before);

  await fleet.ok(["worktree", "comment", "api", "a.txt:2: Spell it out", "new.txt: Drop: it"]);
  expect((await fleet.agent("api").prompts()).at(-1)).toMatch(
    /2 comments.*1\. a\.txt:2\nSpell it out\n\n2\. new\.txt\nDrop: it/s,
  );

  await Promise.all([fleet.launch("one"), fleet.launch("two")]);
  main.write({ "new.txt": "other\n" });
  await turn("one");
  await rowOf("two", {
    branch: "main",
    worktree: null,
    shared_with: ["one"],
    collisions: [{ agent: "api", conflicts: ["new.txt"] }],
  });
  await fleet.call("radar.agent.stop", { agent: "one" });
  await rowOf("two", { shared_with: [] });

  // An agent at work is looked at before its turn ends, and by then an idle one would have been too.
  await fleet.call("radar.worktree.list");
  await fleet.call("radar.agent.prompt", { agent: "web", text: "[hang]" });
  writeFileSync(log, "");
  web.write({ "more.txt": "more\n" });
  await rowOf("web", { files: 2 });
  expect(readFileSync(log, "utf8")).toContain(web.path);
  expect(readFileSync(log, "utf8")).not.toContain(api.path);
});
