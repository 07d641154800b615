import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { agent, ago } from "./driver.ts";
import { openStage, type Stage } from "./stage.ts";

async function expectRestored(stage: Stage, status: number): Promise<void> {
  const modes = "screen #{alternate_on} cursor #{cursor_flag} wrap #{wrap_flag} mouse #{mouse_any_flag}";
  await expect.poll(() => stage.tmux("display", "-p", modes)).toBe("screen 0 cursor 1 wrap 1 mouse 0\n");
  await stage.shows(/\$\s*$/);
  stage.press('echo "status $?"; stty -a | grep -o " icanon"', "Enter");
  await stage.shows(`status ${status}\n icanon`);
}

test("an empty fleet fills as agents are launched, and q quits though the daemon has yet to answer", async () => {
  const stage = await openStage([]);
  await stage.shows("No agents yet.");
  const launched = agent("codex-1", { state: "starting" });
  stage.answers["radar.kinds"] = { kinds: ["pi", "codex"] };
  stage.answers["radar.agent.launch"] = { agent: launched, notes: [] };
  stage.press("L");
  await stage.shows("codex");
  stage.press("Down", "Enter");
  await stage.shows("Launched codex-1.");
  const launch = stage.requests.find(({ method }) => method === "radar.agent.launch");
  expect(launch?.params).toEqual({ kind: "codex", cwd: expect.stringContaining(stage.root) });

  const changed = [agent("api", { state: "blocked" }), launched];
  stage.push({ type: "changes", revision: 2, changed, removed: [], servers: [] });
  await stage.shows(/◐ 1 blocked.*▌└─ ◇ codex-1/s);
  stage.press("n");
  await stage.shows("▌├─ ◐ api");
  stage.press("q");
  await expectRestored(stage, 0);
});

test("a view gets the keyboard, the bell rings meanwhile, and the dashboard comes back", async () => {
  const stage = await openStage([agent("api")]);
  const argv = ["sh", "-c", 'echo attached >/dev/tty; read -r line; echo "$line" >typed'];
  stage.answers["radar.view.open"] = { view: { how: "attach", argv, id: null } };
  stage.press("Enter");
  await stage.shows("attached");
  stage.push({ type: "attention", at: ago(0), agent: agent("api", { state: "done" }), terminal: "bell" });
  await expect.poll(() => stage.tmux("display", "-p", "#{window_bell_flag}")).toBe("1\n");
  stage.press("quite all mine", "Enter");
  await stage.shows("▌└─ · api");
  expect(readFileSync(join(stage.root, "typed"), "utf8")).toBe("quite all mine\n");
  stage.press("?");
  await stage.shows("Help");
});

test("a lost connection keeps the selection and mends itself", async () => {
  const stage = await openStage([agent("api"), agent("web")]);
  stage.press("j");
  await stage.shows("▌└─ · web");
  stage.dropConnections();
  await expect.poll(() => stage.requests.filter(({ method }) => method === "radar.subscribe").length).toBe(2);
  await stage.shows(/radar · current.*▌└─ · web/s);
});

test("Ctrl-z gives the shell back, and fg redraws at the new size", async () => {
  const stage = await openStage([agent("api")]);
  stage.press("C-z");
  await stage.shows("Stopped");
  stage.tmux("resize-window", "-x", "120", "-y", "40");
  stage.press("fg", "Enter");
  await stage.shows(/^╭─ Fleet.{111}╮$/m);
});

test.each([
  ["SIGTERM", 143],
  ["SIGHUP", 129],
  ["SIGINT", 130],
])("%s restores the terminal", async (signal, status) => {
  const stage = await openStage([agent("api", { state: "working" })]);
  process.kill(Number(readFileSync(join(stage.root, "pid"), "utf8")), signal);
  await expectRestored(stage, status);
});

test("a crash restores the terminal, and leaves its cause on screen", async () => {
  const stage = await openStage([agent("api")]);
  stage.push({ type: "changes", changed: null });
  await stage.shows("TypeError");
  await expectRestored(stage, 1);
});
