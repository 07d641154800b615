// What a script can rely on: exit statuses, one JSON object, and no question without a terminal.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { COMMANDS } from "../../src/entries/commands.ts";
import { ROOT, startFleet } from "../support/fleet.ts";

// Each file of contract/ exports more of the script, and may name its streams.
const PARTS = Object.values(import.meta.glob("./contract/*.ts", { eager: true }));

const keysOf = (value) =>
  typeof value === "object" && value !== null
    ? Object.entries(value).flatMap(([key, inner]) => [key, ...keysOf(inner)])
    : [];

test("every command prints one object with snake_case keys, whether it succeeds or fails", {
  timeout: 180_000,
}, async () => {
  const fleet = startFleet();
  const script = [
    ["daemon start", 0, "daemon"],
    ["daemon status", 0, "daemon"],
    ["daemon reload", 0, "problems"],
    ["launch claude --name a", 0, "agent"],
    ["agent list", 0, "agents"],
    ["agent get a", 0, "agent"],
    ["agent explain a", 0, "evidence"],
    ["agent prompt a hello --wait --request-id first", 0, "wait"],
    ["agent snooze a --minutes 5", 0, "agent"],
    ["agent mute a", 0, "agent"],
    ["agent pin a", 0, "agent"],
    ["agent unpin a", 0, "agent"],
    ["agent unmute a", 0, "agent"],
    ["agent dismiss a", 0, "agent"],
    ["agent read a", 0, "text"],
    ["logs a", 0, "text"],
    ["agent wait a --until blocked --timeout 1", 1, "wait"],
    ["agent answer a yes", 1, "error"],
    ["agent send-keys a Escape", 0, "agent"],
    ["agent interrupt nobody", 1, "error"],
    ["agent enrol a", 1, "error"],
    ["restart --stale", 0, "skipped"],
    ["agent rename a b", 0, "agent"],
    ["op list", 0, "operations"],
    ["op get first", 0, "operation"],
    ["op cancel first", 1, "error"],
    ["next", 0, "agent"],
    ["attach b", 1, "error"],
    ["demo", 1, "error"],
    ["workspace create w", 0, "workspace"],
    ["workspace rename w v", 0, "workspace"],
    ["workspace list", 0, "workspaces"],
    ["workspace focus v", 1, "error"],
    ["workspace close v", 0, "workspace"],
    ["pane list", 0, "panes"],
    ["pane read b", 0, "text"],
    ["pane split b", 0, "pane"],
    ["pane send-text b x", 0, "pane"],
    ["pane focus b", 1, "error"],
    ["pane close b", 1, "error"],
    ["server status", 0, "server"],
    ["server stop", 1, "error"],
    ["restart b", 0, "agent"],
    ["stop b", 0, "agent"],
    ["start --all", 0, "agents"],
    ["agent forget b", 0, "agent"],
    ["integration install pi", 0, "integration"],
    ["integration status", 0, "integrations"],
    ["integration uninstall pi", 0, "integration"],
    ["doctor", 0, "checks"],
    ...PARTS.flatMap((part) => part.script),
    ["daemon stop", 0, "daemon"],
    ["launch --help", 0, "help"],
    ["launch", 2, "error"],
    ["nonsense", 2, "error"],
  ];
  for (const [line, status, key] of script) {
    const result = await fleet.json(line.split(" "));
    expect.soft(result, line).toMatchObject({ status, [key]: expect.toBeOneOf([expect.anything(), null]) });
    expect
      .soft(
        keysOf(result).filter((name) => !/^[a-z0-9_]+$/.test(name)),
        line,
      )
      .toEqual([]);
    if (result.error)
      expect
        .soft(result.error, line)
        .toEqual({ code: expect.not.stringMatching("internal"), message: expect.any(String) });
  }
  const untried = COMMANDS.filter(({ name }) => !script.some(([line]) => `${line} `.startsWith(`${name} `)));
  // Streams, which have their own tests.
  const streams = ["events", ...PARTS.flatMap((part) => part.streams ?? [])];
  expect(untried.map(({ name }) => name).sort()).toEqual(streams.sort());
});

test("a person gets one line on standard error, and words with dashes reach the agent unchanged", async () => {
  const fleet = startFleet();
  const launched = await fleet.radar(["launch", "claude", "--name", "api", "--prompt", "-x", "--", "--json", "-x"]);
  expect(launched).toMatchObject({ status: 0, stdout: expect.stringMatching(/^Launched api/) });
  for (const text of ["- item", "--not a flag"]) await fleet.ok(["agent", "prompt", "api", text, "--wait"]);
  const api = fleet.agent("api");
  expect(await api.prompts()).toEqual(["-x", "- item", "--not a flag"]);
  expect((await api.log("start"))[0].args.slice(-2)).toEqual(["--json", "-x"]);

  for (const [line, status, words] of [
    ["agent get apo", 1, 'Did you mean "api"?'],
    ["launch claude --name api", 1, "api"],
    ["launch no-such-program", 1, "no-such-program"],
    ["launch claude --cwd nowhere", 1, "nowhere"],
    ["launch claude --rm", 2, "--wait"],
  ]) {
    const result = await fleet.radar(line.split(" "));
    expect(result, line).toEqual({ status, stdout: "", stderr: expect.stringMatching(/^radar: .*\n$/) });
    expect(result.stderr).toContain(words);
  }
  expect(await fleet.agents()).toHaveLength(1);
});

test("a terminal is asked before a stop, unless --yes is given", async () => {
  const fleet = startFleet();
  const [api, web] = [await fleet.launch("api"), await fleet.launch("web")];
  const terminal = await fleet.openTerminal({ columns: 160 });
  for (const [keys, status] of [
    [["Enter"], 1],
    [["C-c"], 1],
    [["C-d"], 1],
    [["y", "Enter"], 0],
  ]) {
    expect(await api.lookedAt()).toBe("idle");
    terminal.run('clear; radar stop api; echo "status $?"');
    await terminal.shows(/^Stop api\?.*\[y\/N\]$/);
    terminal.press(...keys);
    await terminal.shows(`status ${status}\n`);
  }
  await api.becomes("exited");
  terminal.run("clear; radar stop web --yes");
  await terminal.shows(/^Stopped web\./);
  await web.becomes("exited");
});

test("events is one object to a line, and a closed pipe ends any command in silence", async () => {
  const fleet = startFleet();
  const events = fleet.radar(["events", "--json"]);
  await expect.poll(() => events.output.stdout).toMatch(/\n/);
  expect(JSON.parse(events.output.stdout.split("\n")[0])).toMatchObject({ type: "snapshot", agents: [] });
  events.child.stdout.destroy();
  await fleet.launch("api");
  expect(await events).toMatchObject({ status: 0, stderr: "" });

  for (const [args, stream, status] of [
    [["ls"], "stdout", 0],
    [["--help"], "stdout", 0],
    [["nonsense"], "stderr", 2],
  ]) {
    const run = fleet.radar(args);
    run.child[stream].destroy();
    expect(await run).toEqual({ status, stdout: "", stderr: "" });
  }
});

test("the version and a saved screen need no daemon, and leave no state", async () => {
  const fleet = startFleet();
  const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  expect(await fleet.radar(["--version"])).toEqual({ status: 0, stdout: `${version}\n`, stderr: "" });
  expect(await fleet.json(["--version"])).toEqual({ status: 0, version });

  const explain = (file, kind = "claude") => fleet.json(["agent", "explain", "--file", file, "--kind", kind]);
  const screen = join(ROOT, "test/screens/data/claude/blocked--permission-shell--80x24.txt");
  expect(await explain(screen)).toMatchObject({ status: 0, state: "blocked", reason: "permission", evidence: [{}] });
  expect(await explain("missing.txt")).toMatchObject({ status: 1, error: { code: "unreadable_file" } });
  expect((await explain(screen, "cluade")).error.message).toContain('Did you mean "claude"?');
  expect(existsSync(fleet.state)).toBe(false);
});
