// The baseline: the same agents in a tmux that does as little as it can, with one client attached to the first.
import { FLEET_SIZE } from "./fleet.js";
import { untilListening, WITNESSES } from "./scripted.js";
import { SIZE, Terminal } from "./terminal.js";

export const QUIET = ["set", "-g", "status", "off", ";", "set", "-gw", "automatic-rename", "off"];

export async function startPlainTmux(installation, size = FLEET_SIZE) {
  const agent = ["-dP", "-F", "#{pane_pid}", "--", "env", `SCRIPTED_WITNESSES=${WITNESSES.screen}`, "claude"];
  const open = (...command) => ({ pid: Number(installation.tmux("plain", ...command, ...agent)) });
  const agents = [open(...QUIET, ";", "new-session", ...SIZE)];
  while (agents.length < size) agents.push(open("new-window"));
  for (const started of agents) await untilListening(installation, started);

  const terminal = new Terminal(installation, "plain", ["tmux", "-u", "-L", "plain", "attach"]);
  await terminal.shows("an agent", (lines) => lines.some((line) => line.includes("scripted agent")));
  return { agents, processes: { server: installation.serverPid("plain"), client: terminal.pid } };
}
