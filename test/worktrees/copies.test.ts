// Files that Radar copies into a worktree, where nothing ignores them.
import { readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Git } from "../../src/system/git/git.ts";
import { Scratch } from "../../src/system/git/scratch.ts";
import { startRepository } from "./repo.ts";

const KEY = "API_KEY=sk-0123456789\n";

async function start(settings = 'copy = [".env", "conf/"]') {
  const started = startRepository({ "a.txt": "a\n", ".radar.toml": `[worktree]\n${settings}\n` });
  started.main.write({ ".gitignore": ".env\nconf/\n", ".env": KEY, "conf/[a] *.json": "{}" });
  await started.fleet.startDaemon();
  return { ...started, remote: started.main.publish() };
}
const everything = (repository) => repository.git("log", "--all", "--patch");
const wholeTree = ({ fleet, path }) =>
  Scratch.during(fleet.home, (scratch) => scratch.wholeTree(Git.at(path, fleet.env).quiet()));

test("a copy is in no diff, push, merge or snapshot, when edited, staged or renamed either", async () => {
  const { fleet, main, remote, idleIn } = await start();
  const api = (await idleIn("api")).write({ "b.txt": "b\n" });
  const { diff } = await fleet.call("radar.worktree.diff", { name: "api" });
  expect(diff).toMatchObject({ files: [{ path: "b.txt" }], left_out: [".env", "conf/[a] *.json"] });
  expect(api.changed("HEAD", await wholeTree(api))).toEqual(["b.txt"]);
  expect(() => api.git("cat-file", "-e", api.git("hash-object", ".env"))).toThrow();
  const pushed = await fleet.radar(["worktree", "pr", "api", "--commit", "Add b"]);
  expect(pushed).toMatchObject({ status: 0, stderr: expect.stringContaining("Left out, as copied") });
  expect(remote.changed("main", "radar/api")).toEqual(["b.txt"]);

  renameSync(join(api.path, ".env"), join(api.path, "moved.txt"));
  api.write({ ".env": `${KEY}MORE=1\n`, "a.txt": KEY, "c.txt": "{}" }).git("add", "--all");
  expect(api.changed("HEAD", await wholeTree(api))).toEqual(["c.txt"]);
  await fleet.call("radar.worktree.merge", { name: "api", squash: true });
  expect(main.changed("HEAD^")).toEqual(["b.txt", "c.txt"]);
  expect(everything(main)).not.toContain("sk-0123");

  const { worktree } = await fleet.call("radar.worktree.remove", { name: "api" });
  expect(worktree.kept.sort()).toEqual([".env", "a.txt", "moved.txt"]);
});

test("a copy that the agent or a hook commits goes no further", async () => {
  const { fleet, main, remote, idleIn, refusal } = await start();
  const api = await idleIn("api");
  api.commit({ "b.txt": "b\n" }, "Everything");
  const refused = { code: "copied_file", message: expect.stringContaining(".env") };
  expect(api.changed("main", await wholeTree(api))).toEqual(["b.txt"]);
  expect(await refusal("radar.worktree.merge", { name: "api", squash: true })).toEqual(refused);

  api.git("rm", "--quiet", "-r", "--cached", ".env", "conf");
  api.git("commit", "--quiet", "-m", "Take them out");
  expect(await refusal("radar.worktree.merge", { name: "api" })).toEqual(refused);
  expect((await fleet.json(["worktree", "pr", "api"])).error).toEqual(refused);
  await fleet.call("radar.worktree.merge", { name: "api", squash: true });
  api.commit({ ".gitignore": "" }, "Again");
  api.git("reset", "--quiet", "HEAD^");
  rmSync(join(api.path, ".gitignore"));
  api.write({ "c.txt": "c\n" });
  expect(await refusal("radar.worktree.merge", { name: "api" })).toEqual(refused);

  const web = (await idleIn("web")).write({ "d.txt": "d\n" });
  main.executable(".git/hooks/pre-commit", "git add --all");
  expect(await refusal("radar.worktree.merge", { name: "web" })).toEqual(refused);
  expect(web.git("log", "--patch") + everything(remote)).not.toContain("sk-0123");
});

test("what a set-up command copies counts too, and so do the copies in a worktree of an earlier release", async () => {
  const { fleet, main, idleIn } = await start(
    'copy = ["conf/"]\nsetup = \'cp "$RADAR_CHECKOUT/.env" .; echo 1 > lock\'',
  );
  await fleet.call("radar.worktree.trust", { cwd: main.path });
  await idleIn("api");
  await fleet.call("radar.worktree.merge", { name: "api" });
  expect(main.changed("HEAD^")).toEqual(["lock"]);

  main.write({ ".radar.toml": '[worktree]\ncopy = [".env"]\n' });
  const old = (await idleIn("old")).write({ "b.txt": "b\n" });
  const folder = old.git("rev-parse", "--absolute-git-dir");
  for (const name of readdirSync(folder).filter((one) => one.startsWith("radar"))) rmSync(join(folder, name));
  await fleet.killDaemon();
  await fleet.ok(["worktree", "merge", "old"]);
  expect(main.changed("HEAD^")).toEqual(["b.txt"]);
});

test("what a set-up command copies or links stays out when the worktree's own rules miss it", async () => {
  const setup = 'cp "$RADAR_CHECKOUT/.env" .; ln -s "$RADAR_CHECKOUT/conf" conf';
  const { fleet, main, idleIn } = await start(`setup = '${setup}'`);
  main.commit({});
  await fleet.call("radar.worktree.trust", { cwd: main.path });
  (await idleIn("api")).write({ ".gitignore": "dist\n" });
  const { diff } = await fleet.call("radar.worktree.diff", { name: "api" });
  expect(diff).toMatchObject({ files: [{ path: ".gitignore" }], left_out: [".env", "conf"] });
});
