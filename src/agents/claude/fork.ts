import { randomUUID } from "node:crypto";
import { type FlagSpec, withoutFlags } from "../arguments.ts";
import type { Forking } from "../forking.ts";

export const claudeForking = (flags: FlagSpec): Forking => ({
  async copy({ source, title, run }) {
    const id = randomUUID();
    // It saves a fork only at the first message, and a command of its own counts as one. `-p` asks for no trust, so
    // the folder's hooks and servers must stay off.
    await run(["-p", "--safe-mode", "--resume", source.id, "--fork-session", "--session-id", id, `/rename ${title}`]);
    return id;
  },
  staying: (args) => withoutFlags(flags, args, "-w --worktree --tmux"),
});
