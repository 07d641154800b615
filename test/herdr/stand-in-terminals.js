// The stand-in's terminals. A private tmux gives each a real pty and a screen, and no program in them can tell.
import { execFileSync, spawn } from "node:child_process";
import { closeSync, mkdtempSync, openSync, readSync, writeFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { StringDecoder } from "node:string_decoder";

const SEQUENCES = { enter: "Enter", esc: "Escape", tab: "Tab", backspace: "BSpace", space: "Space", plus: "+" };
const MODIFIERS = { ctrl: "C-", alt: "M-", shift: "S-" };

export class Terminals {
  unread = "";
  decoder = new StringDecoder();

  /** A control client, on named pipes so that it can be waited for without a process for each request. */
  constructor(program, socket) {
    this.folder = mkdtempSync(`${socket}-`);
    const pipes = ["in", "out"].map((name) => join(this.folder, name));
    execFileSync("mkfifo", pipes);
    const stdio = pipes.map((pipe) => openSync(pipe, "r+"));
    const args = ["-u", "-C", "-S", socket, "-f", "/dev/null", "new-session", "-f", "no-output", "--", "sleep", "600"];
    spawn(program, args, { stdio: [...stdio, "ignore"] });
    [this.input, this.output] = [openSync(pipes[0], "w"), openSync(pipes[1], "r")];
    for (const end of stdio) closeSync(end);
    this.reply();
  }

  reply() {
    const chunk = Buffer.alloc(1 << 16);
    for (;;) {
      const block = /^%begin (.*)\n([\s\S]*?)^%(end|error) \1\n/m.exec(this.unread);
      if (block) {
        this.unread = this.unread.slice(block.index + block[0].length);
        if (block[3] === "error") throw Object.assign(new Error(block[2]), { code: "pane_not_found" });
        return block[2];
      }
      const count = readSync(this.output, chunk);
      if (count === 0) process.exit(1);
      this.unread += this.decoder.write(chunk.subarray(0, count));
    }
  }

  tmux(args) {
    writeSync(this.input, `${args.map((word) => `'${word.replaceAll("'", `'"'"'`)}'`).join(" ")}\n`);
    return this.reply();
  }

  open(cwd, variables, argv) {
    const env = ["env", "-u", "TMUX", "-u", "TMUX_PANE", ...Object.entries(variables).map((pair) => pair.join("="))];
    const size = ["-x", "120", "-y", "40"];
    const id = this.tmux(["new-session", "-dP", "-F", "#{pane_id}", ...size, "-c", cwd, "--", ...env, ...argv]).trim();
    // tmux 3.2 ignores the size of a new session.
    this.tmux(["resize-window", "-t", id, ...size]);
    return id;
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
    const unwrap = source === "recent_unwrapped" ? ["-J"] : [];
    const rows = this.tmux(["capture-pane", "-pe", "-t", id, ...range, ...unwrap])
      .slice(0, -1)
      .split("\n");
    const kept = rows.slice(-Math.min(lines ?? (source === "visible" ? 1000 : 80), 1000));
    return { text: kept.join("\r\n").trimEnd(), truncated: kept.length < rows.length };
  }

  type(id, text, bracketed) {
    const file = join(this.folder, "paste");
    writeFileSync(file, text);
    this.tmux(["load-buffer", file]);
    this.tmux(["paste-buffer", bracketed ? "-drp" : "-dr", "-t", id]);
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
