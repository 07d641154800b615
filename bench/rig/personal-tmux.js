// A user's own tmux server, with its default settings: a shell in every pane, and agents typed into some.
import { SIZE } from "./terminal.js";

const SESSIONS = 10;
const WINDOWS_PER_SESSION = 20;
const AGENTS_PER_SESSION = 5;
const SHELL = ["--", "/bin/sh", "-i"];

export function typeAgent(installation, pane, witnesses) {
  installation.tmux("default", "send-keys", "-t", pane, `SCRIPTED_WITNESSES=${witnesses} claude`, "Enter");
}

export function openAgentWindow(installation, witnesses) {
  installation.tmux("default", "new-window", "-d", "--", "env", `SCRIPTED_WITNESSES=${witnesses}`, "claude");
}

/** `witnessesIn` gives the witnesses of a session's agents. Returns the panes with an agent and those without. */
export function startPersonalTmux(installation, witnessesIn) {
  const [occupied, vacant] = [[], []];
  for (let session = 0; session < SESSIONS; session++) {
    const name = `project-${session}`;
    const pane = ["-dP", "-F", "#{pane_id}"];
    const windows = Array(WINDOWS_PER_SESSION - 1).fill([";", "new-window", "-t", `${name}:`, ...pane, ...SHELL]);
    const panes = installation
      .tmux("default", "new-session", "-s", name, ...SIZE, ...pane, ...SHELL, ...windows.flat())
      .split("\n");
    for (const id of panes.splice(0, AGENTS_PER_SESSION)) {
      typeAgent(installation, id, witnessesIn(session));
      occupied.push(id);
    }
    vacant.push(...panes);
  }
  return { occupied, vacant };
}
