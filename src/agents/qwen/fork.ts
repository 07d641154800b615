// Its own --fork-session copies only within one folder. This writes the same copy, for any.
import { randomUUID } from "node:crypto";
import { realpathSync, rmSync } from "node:fs";
import { type FlagSpec, withoutFlags } from "../arguments.ts";
import { copyRecords } from "../copy-records.ts";
import type { Copying, Forking } from "../forking.ts";
import { chatPath } from "./transcript.ts";

const pathOf = (id: string, { env, cwd }: Copying): string => chatPath(env, realpathSync(cwd), id);

export const qwenForking = (flags: FlagSpec): Forking => ({
  async copy(copying) {
    const [id, cwd] = [randomUUID(), realpathSync(copying.cwd)];
    await copyRecords(copying.source.path, pathOf(id, copying), (record) => ({
      ...record,
      sessionId: id,
      cwd,
      forkedFrom: { sessionId: copying.source.id, messageUuid: record.uuid },
    }));
    return id;
  },
  discard: async (id, copying) => rmSync(pathOf(id, copying), { force: true }),
  staying: (args) => withoutFlags(flags, args, "--worktree"),
});
