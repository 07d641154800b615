// What every backend promises, first as a `Multiplexer` and then through the built Radar.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { HerdrServer } from "../../src/mux/herdr/server.ts";
import { socketOf } from "../../src/mux/tmux/install.ts";
import { OwnTransport } from "../../src/mux/tmux/own.ts";
import { TmuxServer } from "../../src/mux/tmux/server.ts";
import { LinuxProcesses } from "../../src/system/processes/linux.ts";
import { startOnHerdr } from "../herdr/rig.ts";
import { startFleet, TMUX } from "../support/fleet.ts";
import { isAlive } from "../support/processes.ts";

const processes = new LinuxProcesses();

const BACKENDS = {
  async tmux() {
    const fleet = startFleet();
    const socket = socketOf("radar", fleet.env);
    const userConfig = join(fleet.home, "none.conf");
    const connect = () => {
      const options = { socket, binary: TMUX, userConfig, processes, onProblem() {}, lastProcess: () => null };
      const transport = new OwnTransport(options);
      return new TmuxServer({ name: "radar", socket, own: true, transport, scratch: () => fleet.home });
    };
    return { fleet, connect, crash: () => fleet.killServer("radar"), comeBack() {} };
  },
  async herdr() {
    const { fleet, herdr } = await startOnHerdr();
    const connect = () => new HerdrServer({ name: "herdr", socket: herdr.socket, own: true, processes });
    return { fleet, connect, crash: () => herdr.crash(), comeBack: () => herdr.start() };
  },
};

const SLEEP = ["sleep", "600"];
const AWKWARD = `a 'b' "c" $HOME #{pid} \\ 漢;`;
const script = (body, ...args) => ["/bin/sh", "-c", body, "sh", ...args];

describe.each(Object.entries(BACKENDS))("%s", (backend, start) => {
  async function connected() {
    const started = await start();
    const mux = started.connect();
    onTestFinished(() => mux.close());
    await mux.start();
    const infoOf = async ({ id }) => (await mux.inventory()).panes.get(id);
    return { ...started, mux, infoOf, home: { name: "work", directory: started.fleet.project } };
  }

  test("makes, lists, renames and closes workspaces, tabs and splits, and says when they change", async () => {
    const { fleet, mux, infoOf, home } = await connected();
    const first = await mux.openTab(home, AWKWARD.slice(0, 5), SLEEP);
    const { workspaces, tab, pid, tty, ...rest } = await infoOf(first);
    expect(rest).toMatchObject({ tabName: AWKWARD.slice(0, 5), dead: false });
    expect(workspaces).toEqual([{ id: expect.any(String), ...home }]);
    await expect.poll(() => processes.argv(pid)).toEqual(SLEEP);
    expect(processes.openFiles(pid)[0]).toBe(tty);
    expect((await mux.occupations()).get(first.id)).toMatchObject({ cwd: fleet.project, command: "sleep" });

    const second = await mux.openTab({ id: workspaces[0].id, directory: fleet.home }, "two", SLEEP);
    const splits = [await mux.split(first, "right", fleet.home, SLEEP), await mux.split(first, "down", fleet.home, [])];
    await mux.renameTab(second, "renamed");
    await mux.renameWorkspace(first.serverBirth, workspaces[0].id, AWKWARD);
    const inventory = await mux.inventory();
    expect(inventory.birth).toBe(first.serverBirth);
    expect(isAlive(inventory.pid)).toBe(true);
    expect([...inventory.panes.keys()].sort()).toEqual([first, second, ...splits].map(({ id }) => id).sort());
    expect(splits.map(({ id }) => inventory.panes.get(id).tab)).toEqual([tab, tab]);
    expect(inventory.panes.get(second.id)).toMatchObject({ tabName: "renamed", workspaces: [{ name: AWKWARD }] });
    expect(processes.cwd(inventory.panes.get(splits[0].id).pid)).toBe(fleet.home);

    // What a cue's listing shows, with no sweep behind it.
    let listed = inventory;
    mux.onChange = () =>
      mux.inventory().then(
        (fresh) => (listed = fresh),
        () => {},
      );
    process.kill(inventory.panes.get(second.id).pid);
    await expect.poll(() => listed.panes.has(second.id)).toBe(false);

    await mux.closePanes([second, first]);
    expect([...(await mux.inventory()).panes.keys()].sort()).toEqual(splits.map(({ id }) => id).sort());
    await expect.poll(() => isAlive(pid)).toBe(false);
    await expect(mux.sendKeys(first, ["Enter"])).rejects.toMatchObject({ code: "pane_gone" });
    expect([...(await mux.look([first.id, splits[0].id], false)).captures.keys()]).toEqual([splits[0].id]);
  });

  test("passes arguments, pastes and keys as they are, and reads screens and history", async () => {
    const { fleet, mux, home } = await connected();
    const typed = join(fleet.home, "typed");
    const draw = String.raw`seq 60; printf '%0150d\n\033]2;a title\007\033[2mfaint\033[0m solid\n\033[?2004h' 7`;
    const body = `${draw}; stty raw -echo; printf %s "$1"; exec cat > "$2"`;
    const pane = await mux.openTab(home, null, script(body, AWKWARD, typed));
    await expect.poll(() => mux.read(pane, "visible", 1)).toBe(AWKWARD);

    const long = "7".padStart(150, "0");
    expect(await mux.read(pane, "recent-unwrapped", 3)).toBe(`${long}\nfaint solid\n${AWKWARD}`);
    expect((await mux.read(pane, "recent", 4)).split("\n").slice(0, 2)).toEqual([long.slice(0, 120), long.slice(120)]);
    expect(await mux.read(pane, "recent", undefined)).toMatch(/^1\n2\n/);
    expect((await mux.read(pane, "visible", undefined)).split("\n")).toHaveLength(40);
    expect(await mux.screens.history(pane, 5000)).toMatchObject({ text: expect.stringMatching(/^1\n2\n/) });
    expect(await mux.screens.peek(pane)).toEqual({
      text: expect.stringContaining("\x1b[2mfaint"),
      size: { columns: 120, rows: 40 },
    });
    const { title, lines, solidLines } = (await mux.look([pane.id], true)).captures.get(pane.id).screen();
    expect([title, lines.length, lines.at(-2), solidLines.at(-2)]).toEqual([
      "a title",
      40,
      "faint solid",
      "      solid",
    ]);

    await mux.paste(pane, [`${AWKWARD}\nb`, "c"], true);
    await mux.paste(pane, ["raw\x1b\x03", "\r"], false);
    await expect(mux.sendKeys(pane, ["x", "no such key"])).rejects.toMatchObject({ code: "bad_key" });
    await mux.sendKeys(pane, ["Y", "+", "space", "C-a", "ctrl+b", "Up", "shift+tab", "backspace", "Enter", "esc"]);
    await expect
      .poll(() => readFileSync(typed, "utf8"))
      .toBe(`\x1b[200~${AWKWARD}\nb\x1b[201~\x1b[200~c\x1b[201~raw\x1b\x03\rY+ \x01\x02\x1b[A\x1b[Z\x7f\r\x1b`);
  });

  test("acts on no pane of a later server that has the same id", async () => {
    const { fleet, mux, home, crash, comeBack } = await connected();
    const old = await mux.openTab(home, null, SLEEP);
    await crash();
    await expect.poll(() => mux.inventory().catch(({ code }) => code)).toBeOneOf([null, "server_unavailable"]);
    await comeBack();
    await mux.start();
    const typed = join(fleet.home, "typed");
    const heir = await mux.openTab(home, null, script('exec cat > "$1"', typed));
    expect(heir.id).toBe(old.id);
    expect(heir.serverBirth).not.toBe(old.serverBirth);

    const acts = [
      () => mux.paste(old, ["old"], false),
      () => mux.sendKeys(old, ["o"]),
      () => mux.read(old, "visible", 1),
      () => mux.split(old, "right", fleet.home, []),
      () => mux.renameTab(old, "old"),
    ];
    for (const act of acts) await expect(act()).rejects.toMatchObject({ code: "pane_gone" });
    await mux.closePanes([old]);
    await mux.paste(heir, ["new\r"], false);
    await expect.poll(() => existsSync(typed) && readFileSync(typed, "utf8")).toBe("new\n");
  });

  test("an agent is launched, prompted, answered, restarted, guarded, lost and brought back", async () => {
    const { fleet, crash, comeBack } = await start();
    const api = await fleet.launch("api", { witnesses: "none" });
    const { location, workspace, adopted } = await api.becomes("idle");
    expect([location.backend, workspace, adopted]).toEqual([backend, "project", false]);
    expect(await fleet.call("daemon.ping")).toMatchObject({ backend, instance: location.instance });

    const { wait } = await fleet.ok(["agent", "prompt", "api", `Say ${AWKWARD}\npong`, "--wait"]);
    expect(wait).toMatchObject({ outcome: "reached", state: "done" });
    expect(await api.prompts()).toEqual([`Say ${AWKWARD}\npong`]);
    await api.order({ prompt: "[shell]" });
    await api.becomes({ state: "blocked", reason: "permission" });
    expect((await fleet.json(["agent", "prompt", "api", "more"])).delivery.status).toBe("refused");
    await fleet.ok(["agent", "answer", "api", "1"]);
    await api.becomes("done");

    const web = await fleet.launch("web");
    await fleet.ok(["agent", "prompt", "web", "Say pong", "--wait"]);
    const before = await web.get();
    await fleet.ok(["restart", "web"]);
    const after = await web.get();
    expect(after.session_id).toBe(before.session_id);
    expect(after.pid).not.toBe(before.pid);

    expect((await fleet.json(["pane", "close", location.pane])).error.code).toBe("agent_running");
    await fleet.ok(["pane", "close", location.pane, "--force"]);
    await api.becomes({ state: "exited", reason: "stopped" });
    expect((await fleet.ok(["pane", "list"])).panes).toMatchObject([
      { agent: "web", tab: "web", pid: expect.any(Number) },
    ]);

    await crash();
    await web.becomes({ state: "lost", retained: false });
    expect(await web.screen()).toContain("scripted agent");
    await comeBack();
    await fleet.ok(["start", "--all"]);
    await web.becomes({ state: "idle", session_id: before.session_id });
  });
});
