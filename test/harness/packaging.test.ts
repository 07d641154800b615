import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { systemdUnits } from "../../src/setup/services/units.ts";
import { findProgram } from "../../src/system/programs.ts";
import { serverUnit } from "../../src/system/service-manager.ts";
import { ROOT, startFleet } from "../support/fleet.ts";
import { isAlive } from "../support/processes.ts";
import { harnessFleet, shell } from "./rig.ts";

const lacks = (program) => [!findProgram(program, process.env.PATH), `${program} is not installed`];
const unitFolder = (fleet) => join(fleet.home, ".config/systemd/user");

/** No user manager runs in a test. This does what one would for each unit's ExecStart, and logs what it is asked. */
function standInSystemctl(fleet) {
  const socket = join(fleet.env.XDG_RUNTIME_DIR, "agent-radar/control.sock");
  const pass = Object.keys(fleet.env).map((name) => `-E ${name}`);
  fleet.script(
    "systemctl",
    `echo "$*" >> ~/systemctl.log
line() { sed -n 's/^ExecStart=//p' "${unitFolder(fleet)}/$1"; }
case "$2 $3" in
"start radar-control.socket")
  [ -e ~/unit.pid ] && exit
  eval "setsid systemd-socket-activate ${pass.join(" ")} -l ${socket} $(line radar-daemon.service) >/dev/null 2>&1 &"
  echo $! > ~/unit.pid
  until [ -S ${socket} ]; do sleep 0.02; done ;;
"stop radar-control.socket")
  [ -e ~/unit.pid ] || exit 0
  kill $(cat ~/unit.pid)
  while [ -e /proc/$(cat ~/unit.pid)/fd/0 ]; do sleep 0.02; done
  rm -f ~/unit.pid ${socket} ;;
"start radar-tmux@radar.service")
  eval "RADAR_NEW_SERVER=1 setsid $(line radar-tmux@.service | sed s/%I/radar/) </dev/null >/dev/null 2>&1 &" ;;
"is-active --quiet") [ -e ~/unit.pid ] ;;
esac`,
  );
}

test("the daemon serves systemd's socket, and neither a stop nor an uninstall touches an agent", async ({ skip }) => {
  skip(...lacks("systemd-socket-activate"));
  const fleet = harnessFleet(shell("timed", "true", 'schedule = "@yearly"'));
  standInSystemctl(fleet);
  const warnings = async () => (await fleet.ok(["harness", "list"])).file.warnings;
  expect(await warnings()).toEqual([expect.stringContaining("after a reboot")]);
  const { service } = await fleet.ok(["service", "install"]);
  expect(service).toMatchObject({ manager: "systemd", installed: true, enabled: true, active: true });
  expect(await warnings()).toEqual([]);
  expect(await fleet.call("radar.hello")).toMatchObject({ supervised: true, pid: Number(fleet.lines("unit.pid")[0]) });
  const git = ["-c", "user.name=t", "-c", "user.email=t@localhost", "commit", "-qm", "first", "--allow-empty"];
  for (const args of [["init", "-q"], git]) execFileSync("git", args, { cwd: fleet.project, env: fleet.env });
  const { pid, cwd } = await (await fleet.launch("api", { args: ["--worktree"] })).get();
  expect(fleet.lines("systemctl.log")).toContain("--user start radar-tmux@radar.service");
  expect(fleet.tmux("radar", "show", "-gv", "history-limit")).toBe("50000");

  await fleet.ok(["daemon", "stop"]);
  await fleet.radar(["ls", "--format", "status"]);
  expect([(await fleet.ok(["daemon", "status"])).daemon.running, existsSync(join(fleet.home, "unit.pid"))]).toEqual([
    false,
    false,
  ]);
  expect((await fleet.ok(["agent", "get", "api"])).agent.pid).toBe(pid);
  expect((await fleet.call("radar.hello")).supervised).toBe(true);

  const settings = join(fleet.home, ".claude/settings.json");
  await fleet.ok(["integration", "install", "claude"]);
  const { removed, left } = await fleet.ok(["uninstall"]);
  expect(removed).toEqual(expect.arrayContaining([settings, ...service.files]));
  expect(left).toMatchObject({ agents: [{ name: "api", pid }], worktrees: [cwd], state: fleet.state, units: [] });
  expect(readdirSync(unitFolder(fleet), { recursive: true }).filter((name) => name.includes("radar"))).toEqual([]);
  const hooked = spawnSync("grep", ["-l", "radar", settings, join(fleet.home, ".claude.json")]).stdout.toString();
  expect([hooked, isAlive(pid), fleet.daemonRecord()]).toEqual(["", true, { stopped: true }]);
});

test("systemd accepts the units, whatever their paths hold, and units of another tool are left alone", async ({
  skip,
}) => {
  skip(...lacks("systemd-analyze"));
  const fleet = startFleet();
  fleet.script("systemctl", "echo Failed to connect to bus >&2; exit 1");
  const env = { XDG_STATE_HOME: join(fleet.home, 'a "b" 100%z $c') };
  const { service } = await fleet.ok(["service", "install", "--web"], { env });
  expect(service).toMatchObject({
    enabled: true,
    active: false,
    notes: expect.arrayContaining([expect.stringContaining("to bus")]),
  });
  const verified = spawnSync("systemd-analyze", ["--user", "--man=no", "verify", ...service.files], {
    env: fleet.env,
    encoding: "utf8",
  });
  expect(verified).toMatchObject({ status: 0, stderr: expect.not.stringContaining("radar-") });

  writeFileSync(service.files[0], "[Unit]\n");
  expect((await fleet.json(["service", "install"])).error.code).toBe("foreign_service");
  expect((await fleet.ok(["service", "uninstall"])).service.files).toEqual([service.files[0]]);
});

test.for(["radar", "my-fleet_2", ".équipe.艦隊"])(
  "the tmux unit of %s is named as systemd would name it",
  (name, { skip }) => {
    skip(...lacks("systemd-escape"));
    const theirs = execFileSync("systemd-escape", ["--template=radar-tmux@.service", name], { encoding: "utf8" });
    expect(serverUnit(name)).toBe(theirs.trim());
  },
);

test("a program may live under any name, and the tmux unit has room for a fleet", ({ skip }) => {
  skip(...lacks("systemd-analyze"));
  const { home, env } = startFleet();
  const program = join(home, `o'neil "a\\b" $c`);
  writeFileSync(program, "", { mode: 0o755 });
  const units = systemdUnits({ daemon: [program, "daemon"], tmux: program, env: {} });
  for (const [name, text] of Object.entries(units)) writeFileSync(join(home, name), text);
  const files = Object.keys(units).map((name) => join(home, name));
  const { status, stdout } = spawnSync("systemd-analyze", ["--user", "--man=no", "verify", ...files], {
    // At this level it prints each unit as it understood it.
    env: { ...env, SYSTEMD_LOG_LEVEL: "debug" },
    encoding: "utf8",
  });
  expect(status).toBe(0);
  expect(stdout).toMatch(/Unit radar-tmux@.*LimitNOFILESoft: 524288/s);
  expect(units["radar-tmux@.service"]).toContain("\nTasksMax=infinity\n");
});

test("on macOS the service is a launchd agent, which keeps its daemon through a stop and a reinstall", async () => {
  const fleet = startFleet({ env: { RADAR_PLATFORM: "macos", TZ: "a<b&c" } });
  // As launchd does, it holds on to the label for a while after a bootout.
  fleet.script(
    "launchctl",
    `start() { XPC_SERVICE_NAME=agent-radar.daemon radar daemon </dev/null >/dev/null 2>&1 & echo $! > ~/job; }
    case $1 in
    bootout) [ -f ~/job ] && kill "$(cat ~/job)" && mv ~/job ~/going ;;
    bootstrap) if rm ~/going 2>/dev/null; then echo "Bootstrap failed: 5: Input/output error" >&2; exit 5; fi; start ;;
    kickstart) [ -f ~/job ] && start ;;
    print) [ -f ~/job ] ;;
    esac`,
  );
  const hello = () => fleet.call("radar.hello").catch(() => null);
  const isLaunchds = async () => {
    const pid = Number(readFileSync(join(fleet.home, "job"), "utf8"));
    await expect.poll(() => fleet.daemonRecord().pid).toBe(pid);
    expect(await hello()).toMatchObject({ pid, supervised: true });
  };
  const [file] = (await fleet.ok(["service", "install"])).service.files;
  expect(readFileSync(file, "utf8")).toMatch(
    /<string>daemon<\/string>.*a&lt;b&amp;c.*ProcessType<\/key><string>Interactive<.*AbandonProcessGroup<\/key><true/s,
  );
  await isLaunchds();
  expect((await fleet.ok(["service", "install"])).service).toMatchObject({ active: true, notes: [] });
  await isLaunchds();
  await fleet.ok(["daemon", "stop"]);
  await fleet.ok(["ls"]);
  await isLaunchds();

  await fleet.ok(["service", "uninstall"]);
  expect([existsSync(file), (await hello()).supervised]).toEqual([false, false]);
});

test("the Home Manager module declares the same units, and a settings file only when given settings", ({ skip }) => {
  skip(...lacks("nix-instantiate"));
  const { env } = startFleet();
  const evaluate = (radar) => {
    const args = [
      "--store",
      "dummy://",
      "--eval",
      "--strict",
      "--json",
      "--argstr",
      "root",
      ROOT,
      "--arg",
      "radar",
      radar,
    ];
    return JSON.parse(
      execFileSync(
        findProgram("nix-instantiate", process.env.PATH),
        [...args, join(ROOT, "test/harness/nix-stand-ins.nix")],
        { env },
      ),
    );
  };
  const off = evaluate("{ }");
  const { packages } = JSON.parse(readFileSync(join(ROOT, "package-lock.json"), "utf8"));
  const { version, integrity } = packages["node_modules/@biomejs/biome"];
  expect(off.config).toBeNull();
  expect(off.tarballs["node_modules/@biomejs/biome"]).toEqual([`@biomejs/biome@${version}`, integrity]);
  expect(Object.keys(off.tarballs)).toHaveLength(Object.keys(packages).length - 1);

  const { home, xdg, systemd } = evaluate("{ enable = true; }").config;
  expect([home.packages, xdg.configFile["radar/config.toml"]]).toEqual([["/radar"], null]);
  const units = systemdUnits({ daemon: ["/radar/bin/radar", "daemon"], tmux: "/tmux/bin/tmux", env: {} });
  for (const [file, text] of Object.entries(units)) {
    const [name, type] = file.split(".");
    const declared = Object.values(systemd.user[`${type}s`][name]).flatMap(Object.entries);
    const lines = declared.flatMap(([key, value]) => [value].flat().map((one) => `${key}=${one}`));
    const written = text.replaceAll('"', "").match(/^\w+=.*/gm);
    expect(lines.filter((line) => !/^(X-|Environment=PATH)/.test(line)).sort()).toEqual(written.sort());
  }
  const own = evaluate('{ enable = true; package = "/mine"; settings = { }; }').config;
  expect(own.xdg.configFile["radar/config.toml"]).toEqual({ source: {} });
  expect(own.systemd.user.services["radar-daemon"].Service.ExecStart).toBe("/mine/bin/radar daemon");
});

const SHELLS = {
  bash: ["bash --norc", 'eval "$(radar completion bash)"'],
  zsh: ["zsh -f", 'autoload -U compinit; compinit -u; eval "$(radar completion zsh)"'],
  fish: ["fish --no-config", "radar completion fish | source"],
};

test.for(Object.keys(SHELLS))(
  "%s completes commands, flags and live names at a real prompt",
  async (name, { skip }) => {
    skip(...lacks(name));
    const fleet = harnessFleet(shell("nightly-sweep", "true", ""));
    await fleet.startDaemon();
    const [program, setUp] = SHELLS[name];
    const tmux = (...args) => fleet.tmux("terminal", ...args);
    const type = async (keys, shown) => {
      tmux("send-keys", "--", ...keys);
      await expect.poll(() => tmux("capture-pane", "-p")).toContain(shown);
    };
    tmux("-f", "/dev/null", "new-session", "-d", program);
    await type([`${setUp}; printf 'is %s\\n' ready`, "Enter"], "is ready");
    await type(["radar lo", "Tab"], "radar logs");
    await type(["--fo", "Tab"], "radar logs --follow");
    await type(["ni", "Tab"], "radar logs --follow nightly-sweep");
  },
);

test("completion knows choices and kinds, and starts no daemon", async () => {
  const fleet = startFleet();
  const offers = async (line) => (await fleet.radar(["__complete", ...line.split(" ")])).stdout.match(/^\S+/gm);
  expect(await offers("agent prompt a --if-busy ")).toEqual(["queue", "refuse", "steer"]);
  expect(await offers("harness add x cla")).toEqual(["claude", "claude-code"]);
  expect([await offers("attach "), existsSync(fleet.state)]).toEqual([null, false]);
});
