import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { Log } from "../../src/features/harnesses/daemon/logs.ts";
import { ROOT, startFleet } from "../support/fleet.ts";
import { scriptedLog } from "../support/scripted.ts";
import { harnessFleet, shell } from "./rig.ts";

const SECRET = "s3cret #é value";

test("a log has every run from its first byte, goes on with no daemon, and holds no value of env_file", async () => {
  const says = 'printf "first %s." "$TOKEN"; printf %s "$TOKEN|$SHORT" > ~/saw; until [ -e ~/go ]; do sleep 0.05; done';
  const fleet = harnessFleet(
    `${shell("talker", `${says}; echo; echo unwatched; touch ~/said`, 'enabled = true\nrestart = "no"\nenv_file = "a.env"')}
${shell("quick", "printf quick", 'restart = "no"')}
[harness.ask]\nharness = "claude"\nprompt_file = "ask.md"\nquiet = false\nenabled = true\n`,
  );
  // Every character that tmux or a shell would take for syntax.
  fleet.state = join(fleet.home, "st'a#{te} %Y $x/agent-radar");
  fleet.env.XDG_STATE_HOME = dirname(fleet.state);
  writeFileSync(join(dirname(fleet.file), "a.env"), `\uFEFFexport TOKEN="${SECRET}"\r\n# note\r\nSHORT = 1`);
  writeFileSync(join(dirname(fleet.file), "ask.md"), "\uFEFF- one\r\n- two");
  await fleet.startDaemon();
  const follower = fleet.radar(["logs", "-f", "talker"]);
  await expect.poll(() => follower.output.stdout).toContain("first [TOKEN].");
  await expect.poll(() => readFileSync(join(fleet.home, "saw"), "utf8")).toBe(`${SECRET}|1`);
  expect(execFileSync("ps", ["-eww", "-o", "args"], { encoding: "utf8" })).not.toContain("s3cret");
  await expect.poll(() => fleet.outcomes("ask")).toEqual(["success"]);
  const starts = readdirSync(fleet.env.SCRIPTED_DIR).flatMap((file) =>
    scriptedLog(fleet, Number.parseInt(file, 10), "start"),
  );
  expect(starts[0].args.slice(-5)).toEqual(["--verbose", "--output-format", "stream-json", "--", "- one\n- two"]);

  follower.child.kill();
  await fleet.killDaemon();
  writeFileSync(join(fleet.home, "go"), "");
  await expect.poll(() => readdirSync(fleet.home)).toContain("said");
  await fleet.startDaemon();
  await expect.poll(() => fleet.outcomes("talker")).toEqual(["success"]);
  await fleet.call("radar.agent.start", { agent: "talker" });
  await expect.poll(() => fleet.outcomes("talker")).toEqual(["success", "success"]);
  expect((await fleet.ok(["logs", "talker"])).text).toMatch(
    /^(── started \S+ ──\nfirst \[TOKEN\]\.\nunwatched\n?){2}$/,
  );
  expect((await fleet.ok(["logs", "talker", "--lines", "1"])).text).toBe("unwatched");
  expect(spawnSync("grep", ["-rl", "s3cret", fleet.state, fleet.env.XDG_RUNTIME_DIR]).stdout.toString()).toBe("");
  expect(statSync(join(fleet.state, "logs/talker/1.log")).mode & 0o777).toBe(0o600);

  for (let run = 1; run <= 5; run++) {
    await fleet.call("radar.agent.start", { agent: "quick" });
    await expect.poll(() => fleet.outcomes("quick")).toHaveLength(run);
  }
  expect((await fleet.log("quick")).match(/^quick$/gm)).toHaveLength(5);
});

test("logs -f follows any other agent's pane until it ends", async () => {
  const fleet = startFleet();
  const script = "echo one; echo one; until [ -e go ]; do sleep 0.05; done; echo one; echo two";
  await fleet.ok(["launch", "sh", "--name", "plain", "--no-wait", "--", "-c", script]);
  const follower = fleet.radar(["logs", "plain", "--follow"]);
  await expect.poll(() => follower.output.stdout).toBe("one\none\n");
  writeFileSync(join(fleet.project, "go"), "");
  expect(await follower).toMatchObject({ status: 0, stdout: "one\none\none\ntwo\n" });
});

test("rotation keeps six files of at most 8 MiB, and pages cross them with no line lost or cut", () => {
  const log = new Log(join(startFleet().home, "log"));
  mkdirSync(log.folder);
  const write = 'seq -f "%0999.0f" 60000 | sh "$0" "$1"';
  execFileSync("sh", ["-c", write, join(ROOT, "assets/log.sh"), log.folder]);
  const sizes = readdirSync(log.folder).map((name) => statSync(join(log.folder, name)).size);
  expect(sizes).toHaveLength(6);
  expect(Math.max(...sizes)).toBeLessThanOrEqual(8 << 20);
  const numbers = [];
  for (let page = { more: true }; page.more; ) {
    page = log.page(page.cursor, false);
    numbers.push(...page.text.split("\n").slice(0, -1).map(Number));
  }
  expect(numbers.length).toBeGreaterThan(35_000);
  expect(numbers.slice(1).every((number, index) => number === 60_002 - numbers.length + index)).toBe(true);
  expect(log.tail(100, false).text.trim().split("\n").map(Number)).toEqual(numbers.slice(-100));
});
