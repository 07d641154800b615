import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { loadProject } from "../../src/features/worktrees/config/project.ts";
import { Ports } from "../../src/features/worktrees/daemon/ports.ts";
import { addByCommand, hostBecomes } from "../hosts/rig.ts";
import { startFleet } from "../support/fleet.ts";
import { startRepository } from "../worktrees/repo.ts";
import { startLanding } from "./rig.ts";

test("a block of ports is nobody else's, and has none that is listened on", async () => {
  const ports = new Ports({ all: () => [], put() {} });
  const blocks = await Promise.all([1, 2, 3].map(() => ports.lease(import.meta.url)));
  expect(new Set(blocks).size).toBe(3);
  const server = createServer();
  onTestFinished(() => server.close());
  await new Promise((resolve) => server.listen(blocks[0] + 9, "127.0.0.1", resolve));
  ports.release(blocks[0]);
  expect(blocks).not.toContain(await ports.lease(import.meta.url));
});

test("set-up, the agent and the teardown share a worktree's ports, and checks have their own", async () => {
  const say = (what) => `echo ${what} $RADAR_PORT >> $HOME/ports`;
  const { fleet, idleIn, lines, land } = await startLanding({
    ".radar.toml": `[worktree]\nsetup = "${say("setup")}; touch pid.local"\nteardown = "${say("teardown")}; rm pid.local; exit 5"\n[[check]]\nrun = "${say("check")}"\n`,
  });
  const portOf = async (name) => {
    const { pid } = await fleet.agent(name).get();
    return /\0RADAR_PORT=(\d+)/.exec(`\0${readFileSync(`/proc/${pid}/environ`)}`)?.[1];
  };
  const api = (await idleIn("api")).write({ api: "" });
  await idleIn("web");
  const [first, second] = lines("ports").map((line) => line.split(" ")[1]);
  expect(Math.abs(first - second)).toBeGreaterThanOrEqual(10);
  await expect.poll(() => portOf("api")).toBe(first);
  await fleet.killDaemon();
  await fleet.ok(["restart", "api"]);
  await expect.poll(() => portOf("api")).toBe(first);

  expect((await land("api")).state).toBe("landed");
  const own = lines("ports")[2].split(" ")[1];
  expect([first, second]).not.toContain(own);
  const { worktree } = await fleet.call("radar.worktree.remove", { name: "api" });
  expect(worktree.notes.join()).toContain("ended with status 5");
  expect(lines("ports").slice(2)).toEqual([`setup ${own}`, `check ${own}`, `teardown ${own}`, `teardown ${first}`]);
  expect(existsSync(api.path)).toBe(false);
});

test("nothing that one check leaves is there for the next, and unchanged files are not written again", async () => {
  const { fleet, main, idleIn, lines, at, land } = await startLanding({
    "check.sh":
      'stat -c "%i %y" kept >> $HOME/kept; find . | sort | xargs >> $HOME/seen; cat a.txt sub/b >> $HOME/seen; sh $HOME/mess',
    kept: "",
    "sub/b": "b\n",
  });
  main.git("update-index", "--add", "--cacheinfo", `160000,${main.git("rev-parse", "HEAD")},module`);
  main.git("commit", "--quiet", "-m", "A submodule");
  (await idleIn("api")).write({ api: "" });
  const check = async (mess) => {
    writeFileSync(at("mess"), mess);
    return (await fleet.call("radar.land.check", { names: ["api"], env: fleet.env })).check;
  };
  const litter = "touch new x.local module/in; mkfifo pipe; git init -q sub; mkdir -p empty ro/in; chmod -R a-w ro";
  expect((await check(litter)).passed).toBe(true);
  const hidden =
    "git update-index --skip-worktree a.txt; cp -p a.txt old; echo z > a.txt; touch -r old a.txt; rm -r sub; ln -s module sub";
  expect((await check(hidden)).reason).toContain("rewrote a.txt, sub/b");
  expect((await check("")).passed).toBe(true);
  const clean = [
    ". ./.git ./.gitignore ./.radar.toml ./a.txt ./api ./check.sh ./kept ./module ./sub ./sub/b",
    "a",
    "b",
  ];
  expect(lines("seen")).toEqual([...clean, ...clean, ...clean]);
  expect(new Set(lines("kept")).size).toBe(1);

  main.executable(".git/hooks/pre-commit", "echo no thanks; exit 1");
  expect(await land("api")).toMatchObject({ code: "hook_failed", reason: expect.stringContaining("no thanks") });
  expect(await land("api", { no_verify: true })).toMatchObject({ state: "landed" });
});

test("init proposes a file, adds checks to one that has none, and overwrites nothing", async () => {
  const { fleet, main } = startRepository({
    ".radar.toml": '[worktree]\nsetup = "mine"',
    Makefile: "test:\n\ttrue\n",
  });
  const { project } = await fleet.ok(["init"]);
  expect(project).toMatchObject({ setup: "mine", checks: [{ run: "make test" }] });
  expect(await fleet.json(["init"])).toMatchObject({ status: 1, error: { code: "project_exists" } });
  main.git("rm", "--quiet", "--force", ".radar.toml");
  await fleet.ok(["init"]);
  expect(loadProject(main.path).checks).toMatchObject([{ run: "make test" }]);
});

test("an agent can neither land nor trust, and a person can from another host", { timeout: 180_000 }, async () => {
  const { fleet, main, branchOff, lines } = await startLanding();
  (await branchOff("api")).write({ api: "" });
  await fleet.agent("api").order({ run: "{ radar land api --json; radar worktree trust --json; } > $HOME/said" });
  const refused = expect.stringContaining('"not_permitted"');
  await expect.poll(() => lines("said")).toEqual([refused, refused]);

  const here = startFleet();
  await addByCommand(here, "box", fleet);
  await hostBecomes(here, "box", { status: "current" });
  await expect(here.call("radar.land", { names: ["box/api", "api"] })).rejects.toThrow("different machines");
  const { check } = await here.call("radar.land.check", { names: ["box/api"] });
  expect(check).toMatchObject({ names: ["box/api"], passed: true });
  const { landings } = await here.ok(["land", "box/api", "--wait"]);
  expect(landings).toMatchObject([{ name: "box/api", state: "landed", commit: main.git("rev-parse", "HEAD") }]);
});
