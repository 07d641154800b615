// The tree, the pages, the mouse, the settings and the source's health, in a real terminal.
import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync } from "node:fs";
import { createConnection } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { registerFor } from "../registry/lead.ts";
import { startFleet, TMUX } from "../support/fleet.ts";
import { block, click, escapeFrom, expectRestored, openDashboard, RIBBON, runRadar, selected } from "./real.ts";

const WIDE = { columns: 130, rows: 40 };
const styled = ({ fleet, pane }) => fleet.tmux("terminal", "capture-pane", "-pe", "-t", pane);

test("keys and the mouse fold, filter, order, page and open, over live tasks and processes", async () => {
  const fleet = startFleet();
  const [api, web] = [await fleet.launch("api"), await fleet.launch("web")];
  const lead = await registerFor(fleet, api);
  const session = randomUUID();
  await lead.setSession(session);
  await lead.publish("execution", { activity: "idle" }, 60_000);
  const bus = createConnection(join(fleet.env.XDG_RUNTIME_DIR, "agent-radar/radar.sock"));
  onTestFinished(() => bus.destroy());
  const tasks = [{ id: "bg-1", state: "running", command: "make all" }];
  bus.write(`${JSON.stringify({ type: "hello", v: 1, session })}\n${JSON.stringify({ type: "tasks", tasks })}\n`);
  await api.order({ run: "sleep 600; true" });
  await block(web);

  const { terminal } = await openDashboard(fleet, WIDE);
  terminal.press("s", "b");
  await terminal.shows(/by state.*web +blocked.*api .*1 bg.*make all · running/s);
  click(terminal, "▾ · §");
  await terminal.hides("make all");
  click(terminal, "▾ project");
  await terminal.shows(/▌▸ project ◐ +│/);
  terminal.press("n");
  await terminal.shows(selected("web"));
  terminal.press("/", "AP", "Enter");
  await terminal.hides("web");
  await escapeFrom(terminal, "/AP");

  click(terminal, "More…");
  await terminal.shows("Tasks");
  click(terminal, "Tasks");
  await terminal.shows("▸ bg-1 · running");
  click(terminal, "▸ bg-1");
  await terminal.shows(/command +make all/);
  terminal.press("Left");
  await terminal.shows(/descendants +2.*▸ process table/s);
  terminal.press("Space", "Space", "Enter", "t", "G");
  await terminal.shows(/Process sleep · pid \d+/);
  terminal.press("Right", "Right");
  await terminal.shows(/Evidence.*decided the state/s);

  fleet.tmux("terminal", "resize-window", "-t", terminal.pane, "-x", "60", "-y", "16");
  await terminal.shows(/^╭ Fleet.*^╭ Screen.* 1–\d+ of/ms);
  click(terminal, "source  ", 65);
  await terminal.shows(/ 4–\d+ of/);
  terminal.press("Tab");
  await terminal.shows("web");
  click(terminal, "web");
  await terminal.shows(selected("web"));
  click(terminal, "web");
  await terminal.shows(RIBBON("web"));
});

test("the wheel scrolls the list and leaves the selection, and awkward titles come back as they were", async () => {
  const fleet = startFleet();
  await fleet.launch("api");
  for (let index = 0; index < 40; index++) {
    const pane = fleet.tmux("radar", "new-window", "-dP", "-F", "#{pane_id}", "-t", "project:", "--", "/bin/sh", "-i");
    fleet.tmux("radar", "select-pane", "-t", pane, "-T", `${index} 日本語 ⚙️ 👩‍👩‍👧 \u202eend`);
  }
  const { terminal } = await openDashboard(fleet);
  terminal.press("p", "p", "d");
  await terminal.shows("16 日本語");
  const frame = () => terminal.screen().replace(/api .*/, "");
  const first = frame();
  terminal.press("G");
  await terminal.shows(/39 日本語.*41 of 41/s);
  terminal.press(...Array(40).fill("k"));
  await expect.poll(frame).toBe(first);
  click(terminal, "api", 65);
  await terminal.hides("▌");
  await terminal.shows("1 of 41");
});

test("A, a, L, x, X and f make, close and focus places", async () => {
  const fleet = startFleet({ config: '[tui]\nlaunch_command = ["claude", "--flag"]\nterminal = ["term", "-e"]' });
  const [shop, plain] = ["far/shop", "far/plain"].map((name) => join(fleet.home, name));
  for (const folder of [join(shop, ".git"), plain]) mkdirSync(folder, { recursive: true });
  fleet.script("zoxide", `echo ${plain}; echo ${shop}`);
  fleet.script("term", 'echo "$@" > "$HOME/terminal"');
  const { terminal } = await openDashboard(fleet, WIDE);
  terminal.press("A");
  await terminal.shows(/~\/project +started here.*~\/far\/shop/s);
  expect(terminal.screen()).not.toContain("plain");
  terminal.press("shop", "Enter");
  await terminal.shows(/▌ {2}shop/);
  terminal.press("L");
  await terminal.shows(selected("claude"));
  expect(await fleet.agent("claude").becomes("idle")).toMatchObject({ cwd: shop, workspace: "shop" });
  terminal.press("f");
  await expect.poll(() => readFileSync(join(fleet.home, "terminal"), "utf8")).toMatch(/^-e .*tmux .* attach /);

  terminal.press("a");
  await terminal.shows(/▌ {2}▭ +sh.*p all/s);
  terminal.press("L");
  await terminal.shows(/▾ sh.*▌ .*claude-2/s);
  // Until it has started, the members of its tab still change.
  await terminal.shows("claude-2 · idle");
  terminal.press("X");
  await terminal.shows(/Close the tab sh\?.*the agent claude-2.*the pane/s);
  click(terminal, " Close  ");
  await terminal.shows("Closed the tab sh.");
  await fleet.agent("claude-2").becomes({ reason: "stopped" });
  terminal.press("G");
  await terminal.shows(/▌ {2}▭/);
  terminal.press("x", "Left", "Enter");
  await terminal.shows("Closed the pane");
  expect((await fleet.call("radar.pane.list")).panes).toMatchObject([{ agent: "claude" }]);
  expect(readFileSync(join(fleet.state, "tui.log"), "utf8")).toMatch(/INFO Closed the tab sh\./);
  terminal.press("c");
  await terminal.hides("Closed");
});

test("settings apply when they are saved, and the terminal's own colours and fonts are followed", async () => {
  const fleet = startFleet();
  await block(await fleet.launch("api"));
  const terminal = await fleet.openTerminal(WIDE);
  await runRadar(terminal, { before: "RADAR_LOG=debug" });
  expect(styled(terminal)).toMatch(/\[93m.{0,12}◐/);
  fleet.configure('\ufeff[colors]\r\nblocked = 208\r\ndone = "gren"\r\n[keys.tree]\r\nquit = "Q"\r\nhelp = "F1"\r\n');
  await terminal.shows(/Did you mean "green".*F1 help/s);
  expect(styled(terminal)).toMatch(/38;5;208m.{0,12}◐/);
  fleet.configure("[colors\n");
  await terminal.shows(/line 1, column.*F1 help/s);
  terminal.press("q", "o");
  await terminal.shows(RIBBON("api"));
  terminal.press("C-q");
  await terminal.shows(selected("api"));
  terminal.press("Q");
  await expectRestored(terminal, 0);
  expect(readFileSync(join(fleet.state, "tui.log"), "utf8")).toMatch(/DEBUG view/);

  fleet.configure("");
  mkdirSync(join(fleet.home, ".local/share/fonts/HerdrAgentIconsMax-Regular.ttf"), { recursive: true });
  await runRadar(terminal, { sign: "◐ \ue1a0 api" });
  terminal.press("-l", "\x1b]11;rgb:ffff/ffff/ffff\x1b\\");
  await expect.poll(() => styled(terminal)).toMatch(/38;5;130m.{0,12}◐/);
  terminal.press("q");
  await expectRestored(terminal, 0);
  await runRadar(terminal, { before: "NO_COLOR=1 RADAR_ICONS=none", sign: /▌ +◐ api +blocked/ });
  expect(styled(terminal)).not.toMatch(/[[;](3[0-8]|4[0-8]|9\d|10\d)[;m]/);
});

test("a paused tmux or daemon freezes no key and no way out", async () => {
  const fleet = startFleet();
  await fleet.launch("api");
  await fleet.launch("web");
  const { terminal } = await openDashboard(fleet);
  const paused = [Number(fleet.tmux("radar", "display", "-p", "#{pid}")), fleet.daemonRecord().pid];
  try {
    process.kill(paused[0], "SIGSTOP");
    terminal.press("Enter", "Escape", "Down");
    await terminal.shows(selected("web"));
    process.kill(paused[1], "SIGSTOP");
    await terminal.shows(/STALE.*does not answer/s);
    terminal.press("k");
    await terminal.shows(selected("api"));
    terminal.press("q");
    await expectRestored(terminal, 0);
  } finally {
    for (const pid of paused) process.kill(pid, "SIGCONT");
  }
});

test("a daemon that cannot start says why, and a key tries again", async () => {
  const fleet = startFleet();
  fleet.script("tmux", 'echo "tmux 2.9"');
  const { terminal } = await openDashboard(fleet, { sign: /UNAVAILABLE.*2\.9/s });
  fleet.script("tmux", `exec ${TMUX} "$@"`);
  terminal.press("Enter");
  await terminal.shows("No agents yet");
});
