import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { startFleet } from "../support/fleet.ts";

test("with base-index 1 and renumbering, every command reaches the agent that is left", async () => {
  const fleet = startFleet();
  const settings =
    "set -g base-index 1\nset -g pane-base-index 1\nset -g renumber-windows on\nset -g destroy-unattached on\nset -g window-size manual\n";
  writeFileSync(join(dirname(fleet.configFile), "tmux.conf"), settings);
  writeFileSync(join(fleet.home, ".tmux.conf"), "set -g @personal yes\n");
  await fleet.launch("first");
  const second = await fleet.launch("second");
  expect(fleet.tmux("radar", "display", "-p", "-t", "project:second", "#{window_index}#{@personal}")).toBe("2");
  await fleet.ok(["stop", "first"]);

  await fleet.ok(["agent", "prompt", "second", "hello", "--wait"]);
  expect(await second.prompts()).toEqual(["hello"]);
  expect((await fleet.ok(["agent", "read", "second"])).text).toContain("PONG");
  await fleet.ok(["agent", "rename", "second", "only"]);
  expect(fleet.tmux("radar", "list-windows", "-t", "project", "-F", "#{window_index} #{window_name}")).toBe("1 only");
});

test.each([
  ["it's my.app #S;", "v1.2: fix"],
  ['#[fg=red]$HOME "漢字" #(touch pwned) %Y\\', "#{pane_id}; $x 'q' 漢;"],
])("the directory %s and the workspace %s stay as they are", async (folder, workspace) => {
  const fleet = startFleet();
  const cwd = join(fleet.home, folder);
  mkdirSync(cwd);
  const agent = await fleet.launch("名前.1", { args: ["--cwd", cwd, "--workspace", workspace] });
  await fleet.launch("second", { args: ["--workspace", workspace] });
  expect(await agent.log("start")).toMatchObject([{ cwd }]);
  expect(await agent.get()).toMatchObject({ cwd, workspace, tab: "名前.1" });
  expect((await fleet.ok(["workspace", "list"])).workspaces).toMatchObject([
    { name: workspace, cwd, agents: ["名前.1", "second"] },
  ]);
  expect((await fleet.radar(["ls"])).stdout).toContain(workspace);
  await fleet.ok(["workspace", "close", workspace, "--force"]);
  expect((await fleet.ok(["pane", "list"])).panes).toEqual([]);
  expect(existsSync(join(fleet.home, "pwned"))).toBe(false);
});

test("the workspace is the directory's project, and the name a short free one", async () => {
  const fleet = startFleet();
  for (const folder of ["one/shop/.git", "one/shop/src", "two/shop"])
    mkdirSync(join(fleet.home, folder), { recursive: true });
  const launch = async (folder) => (await fleet.ok(["launch", "claude"], { cwd: join(fleet.home, folder) })).agent;
  const twins = await Promise.all([launch("one/shop/src"), launch("one/shop")]);
  expect(twins.map(({ name, workspace }) => `${name} ${workspace}`).sort()).toEqual(["claude shop", "claude-2 shop"]);
  expect(twins[0].location.workspace).toBe(twins[1].location.workspace);
  expect(twins[0].location).toMatchObject({
    backend: "tmux",
    instance: "radar",
    pane: expect.stringMatching(/^tmux:radar:%\d+$/),
  });
  expect((await launch("two/shop")).workspace).toBe("two/shop");
});

test("an agent launched while a 2x1 client is attached sees at least 80x24", async () => {
  const fleet = startFleet();
  await fleet.launch("first");
  const terminal = await fleet.openTerminal();
  terminal.run("tmux -L radar attach -t project");
  await expect.poll(() => fleet.tmux("radar", "list-clients", "-F", "#{client_control_mode}")).toMatch(/^0$/m);
  fleet.tmux("terminal", "resize-window", "-x", "2", "-y", "1");
  await expect.poll(() => fleet.tmux("radar", "list-clients", "-F", "#{client_width}")).toMatch(/^2$/m);
  for (const args of [[], ["--workspace", "another"]]) {
    const agent = await fleet.launch(`agent${args.length}`, { args });
    const [{ columns, rows }] = await agent.log("start");
    expect([columns >= 80, rows >= 24]).toEqual([true, true]);
    expect((await agent.screen()).split("\n").find((row) => row.startsWith("─")).length).toBeGreaterThanOrEqual(80);
  }
});

test("growing from 10 to 100 idle agents spawns no process in the daemon", async () => {
  const fleet = startFleet();
  const rule = "─".repeat(40);
  fleet.script("claude", `printf '${rule}\\n❯ \\n${rule}\\n  ? for shortcuts'; read line`);
  await fleet.startDaemon();
  const launch = () => fleet.call("radar.agent.launch", { kind: "claude", cwd: fleet.project, env: fleet.env });
  const idle = async () => (await fleet.agents()).filter(({ state }) => state === "idle").length;
  // Page faults of waited-for children: it moves with every process that the daemon has spawned.
  const spawned = () => readFileSync(`/proc/${fleet.daemonRecord().pid}/stat`, "utf8").split(") ")[1].split(" ")[8];
  await Promise.all(Array.from({ length: 10 }, launch));
  await expect.poll(idle).toBe(10);
  const before = spawned();
  await Promise.all(Array.from({ length: 90 }, launch));
  await expect.poll(idle, { timeout: 40_000 }).toBe(100);
  expect(spawned()).toBe(before);
});

test("a program that fails at once fails the launch, with its text and status, every time", async () => {
  const fleet = startFleet();
  fleet.script("broken", 'echo "no licence for you" >&2; exit 3');
  const results = await Promise.all(Array.from({ length: 12 }, () => fleet.radar(["launch", "broken"])));
  for (const { status, stderr } of results)
    expect([status, stderr]).toEqual([1, expect.stringMatching(/status 3.*\nno licence for you/)]);
  expect((await fleet.ok(["pane", "list"])).panes).toEqual([]);
  expect((await fleet.radar(["logs", "broken"])).stdout).toBe("no licence for you\n");
  expect((await fleet.ok(["agent", "forget", "--ended"])).agents).toHaveLength(12);
  expect(await fleet.agents()).toEqual([]);
});

test("each agent gets its caller's environment, and nothing of the daemon's or another agent's", async () => {
  const fleet = startFleet();
  const exotic = "two\nlines, 'quotes' $HOME \\ 漢字\u0081\n";
  const a = await fleet.launch("a", { env: { PROJECT_VAR: "a", EXOTIC: exotic, IFS: "x", OPTIND: "nonsense" } });
  const [{ env: inA }] = await a.log("start");
  expect(inA).toMatchObject({ PROJECT_VAR: "a", EXOTIC: exotic, RADAR_AGENT_ID: (await a.get()).id });

  const { PROJECT_VAR: _value, ...insideA } = inA;
  const b = await fleet.launch("b", {
    env: { ...insideA, CLAUDECODE: "1", CLAUDE_CODE_SESSION_ID: "x", PI_RADAR_SPAWN_TOKEN: "used" },
  });
  const [{ env: inB }] = await b.log("start");
  expect(Object.keys(inB).filter((name) => /^(PROJECT_VAR|CLAUDE|PI_RADAR)/.test(name))).toEqual([]);
  expect(inB.RADAR_AGENT_ID).toBe((await b.get()).id);
  for (const name of ["RADAR_RUN_ID", "TMUX_PANE"]) expect(inB[name]).not.toBe(inA[name]);

  const written = [fleet.state, join(fleet.env.XDG_RUNTIME_DIR, "agent-radar")].flatMap((folder) =>
    readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
      entry.isFile() ? readFileSync(join(folder, entry.name), "utf8") : [],
    ),
  );
  expect(written.join()).not.toContain("'quotes'");
});

test("arguments pass unchanged, whatever SHELL is", async () => {
  const fleet = startFleet();
  fleet.env.SHELL = fleet.script("no-shell", "exit 1");
  const args = [
    `it's "quoted" $HOME \`id\``,
    "",
    "a;",
    ";",
    "#{pane_id}",
    "+line\n+two\n",
    "--json",
    "漢 字",
    "x".repeat(100_000),
  ];
  const agent = await fleet.launch("a", { args: ["--", ...args] });
  expect((await agent.log("start"))[0].args.slice(2)).toEqual(args);
});

test("bad input gets one clear line, and leaves nothing behind", async () => {
  const fleet = startFleet();
  await fleet.launch("taken");
  const cases = [
    [["launch", "claud"], /"claud" is not on PATH. Did you mean "claude"/],
    [["launch", "./missing"], /not an executable file/],
    [["launch", "claude", "--cwd", "nowhere"], /nowhere" is not a directory/],
    [["launch", "claude", "--name", "taken"], /The name taken is taken/],
    [["launch", "claude", "--name", "a b;"], /cannot name an agent. A name starts with/],
    [["launch", "claude", "--workspace", "a\nb"], /no control characters/],
    [["launch", "claude", "--prompt", "!rm"], /--as-command/],
    [["launch", "claude", "--here"], /--here needs a running tmux/],
    [["agent", "get", "takne"], /no agent "takne". Did you mean "taken"/],
    [["agent", "forget", "taken"], /is running. Stop it first/],
  ];
  for (const [args, message] of cases) {
    const { status, stderr } = await fleet.radar(args);
    expect([status, stderr.split("\n").length, stderr]).toEqual([1, 2, expect.stringMatching(message)]);
  }
  expect(await fleet.agents()).toHaveLength(1);
  expect((await fleet.ok(["pane", "list"])).panes).toHaveLength(1);
});
