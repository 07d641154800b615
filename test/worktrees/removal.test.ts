// What a worktree holds outside its commits.
import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { Folder, makeRepository, startRepository } from "./repo.ts";

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name).slice(folder.length + 1))
    .sort();
const folderIn = (notes, words) => / in (\/.*)$/.exec(notes.find((note) => note.includes(words)))[1];

async function start() {
  const started = startRepository({
    "a.txt": "a\n",
    "b.txt": "b\n",
    ".gitignore": ".env*\n*.local\nnode_modules/\ndist/\ntarget/\nscratch/\n*.pyc\n",
    ".radar.toml": '[worktree]\ncopy = [".env*", "*.local"]\n',
  });
  started.main.write({ ".env": "KEY=1\n", "same.local": "same\n" });
  await started.fleet.startDaemon();
  const loses = async (name, words) =>
    expect(await started.refusal("radar.worktree.remove", { name })).toEqual({
      code: "would_lose_work",
      message: expect.stringContaining(words),
    });
  return { ...started, loses };
}

test("ignored files that exist nowhere else are kept, and packages, build output and copies take no second step", async () => {
  const { fleet, idleIn } = await start();
  const reproducible = {
    "node_modules/x/index.js": "x",
    "node_modules/x/.env": "x",
    "dist/app.js": "app",
    "src/a.pyc": "",
    "target/CACHEDIR.TAG": "",
    "target/debug/app": "",
    "venv.local/pyvenv.cfg": "",
    "venv.local/lib/x.py": "",
  };
  const plain = (await idleIn("plain")).write(reproducible);
  symlinkSync("/", join(plain.path, "root.local"));
  const { worktree: first } = await fleet.call("radar.worktree.remove", { name: "plain" });
  expect([first.losses, first.kept, existsSync(plain.path)]).toEqual([[], [], false]);
  const output = folderIn(first.notes, "build output");
  expect(filesIn(output)).toEqual(["dist/app.js"]);
  utimesSync(output, 0, 0);

  const own = { ".env": "KEY=2\n", ".env.new": "NEW=1\n", "dist/.env": "D=1\n", "scratch/é/notes.md": "notes" };
  const api = (await idleIn("api")).write({ ...reproducible, ...own, "scratch/node_modules/y": "y" });
  const odd = (folder) => Buffer.concat([Buffer.from(`${folder}/`), Buffer.from("\xff.local", "latin1")]);
  writeFileSync(odd(api.path), "odd");
  const { stdout } = await fleet.radar(["worktree", "remove", "api"]);
  const kept = new Folder(fleet, folderIn(stdout.split("\n"), ".env.new"));
  expect(filesIn(kept.path)).toEqual([...Object.keys(own), "\ufffd.local"]);
  expect([...Object.keys(own).map((name) => kept.read(name)), readFileSync(odd(kept.path), "utf8")]).toEqual([
    ...Object.values(own),
    "odd",
  ]);
  expect([existsSync(api.path), existsSync(output)]).toEqual([false, false]);

  const web = (await idleIn("web")).write({ ".env": "KEY=3\n" });
  rmSync(dirname(kept.path), { recursive: true });
  writeFileSync(dirname(kept.path), "");
  expect((await fleet.json(["worktree", "remove", "web"])).status).toBe(1);
  expect(web.read(".env")).toBe("KEY=3\n");
});

test("work that git status does not show refuses a removal by name", async () => {
  const { fleet, main, idleIn, loses } = await start();
  const api = await idleIn("api");
  for (const flag of ["skip-worktree", "assume-unchanged"]) {
    api.git("update-index", `--${flag}`, "a.txt", "b.txt");
    api.write({ "a.txt": "mine\n" });
    await loses("api", "1 edit (a.txt) hidden");
    api.write({ "a.txt": "a\n" }).git("update-index", `--no-${flag}`, "a.txt");
  }

  api.git("clone", "--quiet", main.path, "node_modules/deep/lib");
  const lib = new Folder(fleet, join(api.path, "node_modules/deep/lib"));
  const inLib = "repository node_modules/deep/lib";
  lib.write({ "a.txt": "edited\n" });
  await loses("api", inLib);
  lib.git("stash", "--quiet");
  await loses("api", inLib);
  lib.git("stash", "drop", "--quiet");
  lib.commit({ "c.txt": "c" });
  lib.git("tag", "v1");
  await loses("api", inLib);
  lib.git("push", "--quiet", "origin", "HEAD:refs/heads/lib");

  api.git("checkout", "--quiet", "--detach");
  const stray = api.commit({ "d.txt": "d" }, "Stray");
  await loses("api", "Stray");
  api.git("checkout", "--quiet", "radar/api");
  await loses("api", "Stray) left behind");
  main.git("branch", "saved", stray);
  api.git("bisect", "start");
  await loses("api", "unfinished git bisect");
  api.git("bisect", "reset");
  expect((await fleet.call("radar.worktree.try_remove", { name: "api" })).worktree).toMatchObject({
    losses: [],
    kept: [],
  });

  const commit = makeRepository(fleet, join(api.path, "scratch/new")).git("rev-parse", "HEAD");
  await loses("api", "repository scratch/new");
  const { notes } = (await fleet.call("radar.worktree.remove", { name: "api", force: true })).worktree;
  expect(new Folder(fleet, join(folderIn(notes, "kept"), "scratch/new")).git("rev-parse", "HEAD")).toBe(commit);

  // The commit that it started from is on no other branch.
  main.git("checkout", "--quiet", "--detach");
  main.commit({ "e.txt": "e" }, "Experiment");
  await idleIn("web");
  main.git("checkout", "--quiet", "main");
  await loses("web", "Experiment");
});

test("a submodule's ignored files and commits are found, even where it is not checked out", async () => {
  const { fleet, main, idleIn, loses } = await start();
  const local = ["-c", "protocol.file.allow=always", "submodule", "--quiet"];
  main.git(...local, "add", makeRepository(fleet, join(fleet.home, "library")).path, "lib");
  main.commit({});
  const api = (await idleIn("api")).write({ "lib/stray.txt": "stray" });
  const kept = async () => (await fleet.call("radar.worktree.try_remove", { name: "api" })).worktree.kept;
  expect(await kept()).toEqual(["lib"]);
  rmSync(join(api.path, "lib/stray.txt"));
  api.git(...local, "update", "--init");
  const lib = new Folder(fleet, join(api.path, "lib")).write({ "mine.local": "mine" });
  expect(await kept()).toEqual(["lib/mine.local"]);
  lib.git("checkout", "--quiet", "-b", "fix");
  lib.commit({ "b.txt": "b" });
  api.git(...local, "deinit", "--force", "lib");
  await loses("api", "1 submodule (lib)");
  rmSync(api.path, { recursive: true });
  await loses("api", "1 submodule (lib)");
});
