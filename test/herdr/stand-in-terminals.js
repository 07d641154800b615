// The stand-in's terminals. A private tmux gives each a real pty and a screen, and no program in them can tell.
import { spawnSync } from "node:child_process";

const SEQUENCES = { enter: "Enter", esc: "Escape", tab: "Tab", backspace: "BSpace", space: "Space", plus: "+" };
const MODIFIERS = { ctrl: "C-", alt: "M-", shift: "S-" };

export class Terminals {
  constructor(program, socket) {
    this.client = [program, "-u", "-S", socket, "-f", "/dev/null"];
    this.tmux(["new-session", "-d", "-s", "holder", "--", "sleep", "600"]);
  }

  tmux(args, input) {
    const [program, ...common] = this.client;
    const { status, stdout, stderr } = spawnSync(program, [...common, ...args], { input, encoding: "utf8" });
    if (status !== 0) throw Object.assign(new Error(stderr), { code: "pane_not_found" });
    return stdout;
  }

  open(cwd, variables, argv) {
    const env = ["env", "-u", "TMUX", "-u", "TMUX_PANE", ...Object.entries(variables).map((pair) => pair.join("="))];
    const words = [...env, ...argv].map((word) => word.replace(/;$/, "\\;"));
    const size = ["-x", "120", "-y", "40"];
    return this.tmux(["new-session", "-dP", "-F", "#{pane_id}", ...size, "-c", cwd, "--", ...words]).trim();
  }

  /** By terminal. One whose program has ended is left out. */
  facts() {
    const format = "#{pane_id}\t#{pane_pid}\t#{pane_height}\t#{pane_current_path}\t#{?#{==:#T,#H},,#T}";
    const rows = this.tmux(["list-panes", "-a", "-F", format]).split("\n");
    return new Map(
      rows
        .map((row) => row.split("\t"))
        .map(([id, pid, height, cwd, title]) => [id, { pid: Number(pid), height: Number(height), cwd, title }]),
    );
  }

  /** As Herdr gives it: rows ended by CRLF, and none that is blank at the end. */
  read(id, source, lines, scrolled) {
    const range = source === "visible" ? ["-S", `${-scrolled}`, "-E", `${39 - scrolled}`] : ["-S", "-"];
    const join = source === "recent_unwrapped" ? ["-J"] : [];
    const rows = this.tmux(["capture-pane", "-pe", "-t", id, ...range, ...join])
      .slice(0, -1)
      .split("\n");
    const kept = rows.slice(-Math.min(lines ?? (source === "visible" ? 1000 : 80), 1000));
    return { text: kept.join("\r\n").trimEnd(), truncated: kept.length < rows.length };
  }

  type(id, text, bracketed) {
    if (text) this.tmux(["load-buffer", "-", ";", "paste-buffer", bracketed ? "-drp" : "-dr", "-t", id], text);
  }

  /** Only the keys that Herdr 0.8.2 has names for. */
  press(id, keys) {
    const names = keys.map((combination) => {
      const [key, ...modifiers] = combination.split("+").reverse();
      const known = /^(.|up|down|left|right|f\d+)$/u.test(key) ? key : SEQUENCES[key];
      if (!known || !modifiers.every((one) => MODIFIERS[one]))
        throw Object.assign(new Error(`unsupported key ${combination}`), { code: "invalid_key" });
      return combination === "shift+tab" ? "BTab" : modifiers.map((one) => MODIFIERS[one]).join("") + known;
    });
    this.tmux(["send-keys", "-t", id, "--", ...names]);
  }

  close(id) {
    this.tmux(["kill-pane", "-t", id]);
  }
}
