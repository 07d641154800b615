// It forks only by a command typed at it. A session is a folder, and these two files are all that it needs to resume one.
import { randomUUID } from "node:crypto";
import { realpathSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type FlagSpec, withoutFlags } from "../arguments.ts";
import { copyRecords } from "../copy-records.ts";
import type { Copying, Forking } from "../forking.ts";
import { eventsPath, sessionsFolder } from "./transcript.ts";

const discard = (id: string, { env }: Copying): Promise<void> =>
  rm(join(sessionsFolder(env), id), { recursive: true, force: true });

export const copilotForking = (flags: FlagSpec): Forking => ({
  async copy(copying) {
    const { source, env, title } = copying;
    const [id, cwd, now] = [randomUUID(), realpathSync(copying.cwd), new Date().toISOString()];
    const workspace = { id, cwd, name: title, user_named: true, summary_count: 0, created_at: now, updated_at: now };
    const yaml = Object.entries(workspace).map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`);
    // It goes back to the directory that its events name.
    const moved = (event: Record<string, unknown>): Record<string, unknown> => {
      const data = event.data as object;
      if (event.type === "session.start") return { ...event, data: { ...data, sessionId: id, context: { cwd } } };
      if (event.type === "session.resume") return { ...event, data: { ...data, context: { cwd } } };
      return event.type === "session.context_changed" ? { ...event, data: { cwd } } : event;
    };
    try {
      await mkdir(join(sessionsFolder(env), id), { mode: 0o700 });
      await writeFile(join(sessionsFolder(env), id, "workspace.yaml"), yaml.join(""), { mode: 0o600 });
      await copyRecords(source.path, eventsPath(env, id), moved);
    } catch (error) {
      await discard(id, copying);
      throw error;
    }
    return id;
  },
  discard,
  staying: (args) => withoutFlags(flags, args, "-C -w --worktree"),
});
