import { expect } from "vitest";

/** A pane of a private tmux server, standing in for a person's terminal. */
export class Terminal {
  static async open(fleet, { columns = 100, rows = 30 } = {}) {
    const shell = ["env", "-u", "TMUX", "-u", "TMUX_PANE", "TERM=tmux-256color", "PS1=ready$ ", "/bin/sh"];
    const size = ["-x", String(columns), "-y", String(rows)];
    const pane = fleet.tmux(
      "terminal",
      "-f",
      "/dev/null",
      "new-session",
      "-dP",
      "-F",
      "#{pane_id}",
      ...size,
      "--",
      ...shell,
    );
    // tmux 3.2 gives a new session its default size all the same.
    fleet.tmux("terminal", "resize-window", "-t", pane, ...size);
    const terminal = new Terminal(fleet, pane);
    await terminal.shows("ready$");
    return terminal;
  }

  constructor(fleet, pane) {
    this.fleet = fleet;
    this.pane = pane;
  }

  screen() {
    return this.fleet.tmux("terminal", "capture-pane", "-p", "-t", this.pane);
  }

  /** One of tmux's formats, for this terminal. */
  fact(format) {
    return this.fleet.tmux("terminal", "display", "-p", "-t", this.pane, format);
  }

  press(...keys) {
    this.fleet.tmux("terminal", "send-keys", "-t", this.pane, ...keys);
  }

  run(line) {
    this.press("-l", line);
    this.press("Enter");
  }

  shows(text) {
    return expect.poll(() => this.screen()).toMatch(text);
  }

  hides(text) {
    return expect.poll(() => this.screen()).not.toMatch(text);
  }
}
