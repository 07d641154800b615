// The dashboard, the popup and `radar next`, for someone who lives in a tmux of their own.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startFleet } from "../support/fleet.ts";
import { block, finishTurn, openDashboard, RIBBON, selected } from "./real.ts";

const SETTINGS = `set -g prefix C-a
set -g base-index 1
setw -g pane-base-index 1
bind g display-popup -E "radar --popup"
bind a run-shell "radar next"
`;

/** A shell in window 1, and an agent started by hand in window 2. */
async function usersTmux() {
  const fleet = startFleet();
  const settings = join(fleet.home, ".tmux.conf");
  writeFileSync(settings, SETTINGS);
  const tmux = (...args) => fleet.tmux("default", ...args);
  tmux("-f", settings, "new-session", "-d", "-s", "mine", "-n", "shell");
  tmux("new-window", "-d", "-n", "agent", "claude");
  await fleet.startDaemon();
  await expect.poll(() => fleet.agents()).toMatchObject([{ adopted: true, state: "idle" }]);
  const [{ name }] = await fleet.agents();
  const attach = async () => {
    const terminal = await fleet.openTerminal();
    terminal.run("tmux attach");
    await terminal.shows("[mine]");
    return terminal;
  };
  return { fleet, tmux, attach, agent: fleet.agent(name), showing: () => tmux("list-clients", "-F", "#{window_name}") };
}

test("Enter attaches under a ribbon while the user has no client, and switches the one that they have", async () => {
  const { fleet, tmux, attach, agent, showing } = await usersTmux();
  const { terminal } = await openDashboard(fleet);
  await terminal.shows(selected(agent.name));
  terminal.press("Enter");
  await terminal.shows("[mine]");
  expect([showing(), tmux("list-sessions", "-F", "#S")]).toEqual(["agent", "mine"]);
  await terminal.shows(RIBBON(agent.name));
  expect((await fleet.call("radar.pane.list")).panes.map(({ location }) => location.instance)).toEqual([
    "default",
    "default",
  ]);
  terminal.press("C-q");
  await expect.poll(showing).toBe("");
  await terminal.shows(selected(agent.name));

  tmux("select-window", "-t", ":1");
  await attach();
  await finishTurn(agent);
  terminal.press("Enter");
  await expect.poll(showing).toBe("agent");
  await terminal.shows(`▌  · § ${agent.name}`);
});

test("the popup goes to the chosen agent and closes, on either server", async () => {
  const { fleet, attach, agent, showing } = await usersTmux();
  const own = await fleet.launch("own");
  const terminal = await attach();
  await block(agent);
  terminal.press("C-a", "g");
  await terminal.shows(selected(agent.name));
  terminal.press("Enter");
  await terminal.hides("Fleet · current");
  await terminal.shows("Do you want to proceed?");
  expect(showing()).toBe("agent");

  await finishTurn(own);
  terminal.press("C-a", "g");
  await terminal.shows(selected(agent.name));
  terminal.press("n");
  await terminal.shows(selected("own"));
  terminal.press("Enter");
  // It gets a whole window, not the inside of the popup.
  await terminal.shows(RIBBON("own"));
  await own.becomes("idle");
  terminal.press("C-q");
  await expect.poll(showing).toBe("agent");
  await terminal.hides("Ctrl-q back");
});

test("a key bound to radar next goes to whoever needs the user, on either server", async () => {
  const { fleet, tmux, attach, agent, showing } = await usersTmux();
  const own = await fleet.launch("own");
  const terminal = await attach();
  await finishTurn(agent);
  terminal.press("C-a", "a");
  await expect.poll(showing).toBe("agent");
  await agent.becomes("idle");

  await block(own);
  terminal.press("C-a", "a");
  await terminal.shows(RIBBON("own"));
  await terminal.shows("Do you want to proceed?");
  terminal.press("C-q");
  await expect.poll(() => tmux("list-windows", "-F", "#W #{pane_in_mode}")).toBe("shell 0\nagent 0");
  expect(showing()).toBe("agent");
});
