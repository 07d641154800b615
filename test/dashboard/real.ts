// What the tests of the real dashboard share.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";

export const RIBBON = (name) => new RegExp(`^ . ${name} · .* Ctrl-q back$`, "m");
export const selected = (name) => new RegExp(`▌[ │├└─▾]+. . ${name} `);

/** Runs `radar` at the terminal's prompt, and gives its pid once the screen shows `sign`. */
export async function runRadar(terminal, { args = "", before = "", sign = "Fleet · current" } = {}) {
  terminal.run(`clear; ${before} sh -c 'echo $$ > "$HOME/pid"; exec radar ${args}'`);
  await terminal.shows(sign);
  return Number(readFileSync(join(terminal.fleet.home, "pid"), "utf8"));
}

export async function openDashboard(fleet, { columns = 80, rows = 24, ...options } = {}) {
  const terminal = await fleet.openTerminal({ columns, rows });
  return { terminal, pid: await runRadar(terminal, options) };
}

export async function expectRestored(terminal, status) {
  const modes = "screen #{alternate_on} cursor #{cursor_flag} wrap #{wrap_flag} mouse #{mouse_any_flag}";
  await expect.poll(() => terminal.fact(modes)).toBe("screen 0 cursor 1 wrap 1 mouse 0");
  await terminal.shows(/ready\$$/);
  terminal.run('echo "status $?"; stty -a | grep -o " icanon"');
  await terminal.shows(`status ${status}\n icanon`);
}

/** The sessions and clients of Radar's own server. */
export function census(fleet) {
  return {
    sessions: fleet.tmux("radar", "list-sessions", "-F", "#{session_name}"),
    clients: fleet.tmux("radar", "list-clients", "-F", "#{session_name}"),
  };
}

export async function finishTurn(agent) {
  await agent.order({ prompt: "Say pong" });
  await agent.becomes("done");
}

export const click = (terminal, text, button = 0) => {
  const lines = terminal.screen().split("\n");
  const y = lines.findIndex((line) => line.includes(text));
  terminal.press("-l", `\x1b[<${button};${lines[y].indexOf(text) + 1};${y + 1}M`);
};

/** Presses Esc, and waits until it has been taken as a key of its own. */
export async function escapeFrom(terminal, text) {
  terminal.press("Escape");
  await terminal.hides(text);
}

export async function sizeOf(agent) {
  const pane = (await agent.get()).location.pane.split(":").at(-1);
  return agent.fleet.tmux("radar", "display", "-p", "-t", pane, "#{pane_width}x#{pane_height}");
}

export async function block(agent) {
  await agent.order({ prompt: "Release it [shell npm publish]" });
  await agent.becomes("blocked");
}
