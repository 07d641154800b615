// What stays after an uninstall. It is read from the store, because a daemon started for this would start harnesses.

import { existsSync } from "node:fs";
import { basename } from "node:path";
import { workerOf } from "../model/agent.ts";
import { AgentStore } from "../store/agents.ts";
import { Collection } from "../store/collection.ts";
import { openDatabase } from "../store/database.ts";
import { currentPlatform } from "../system/processes/platform.ts";
import { living } from "../system/processes/source.ts";

export interface Remains {
  agents: { name: string; server: string; pid: number }[];
  worktrees: string[];
}

/** No daemon may be running. */
export function remainsIn(store: string): Remains {
  const db = openDatabase(store);
  try {
    const { processes } = currentPlatform();
    const agents = new AgentStore(db).load().flatMap(({ name, socket, run }) => {
      const alive = living(processes, workerOf(run));
      return alive ? { name, server: basename(socket), pid: alive.birth.pid } : [];
    });
    const worktrees = new Collection<{ path: string }>(db, "worktrees").all().map(({ path }) => path);
    return { agents, worktrees: worktrees.filter((path) => existsSync(path)) };
  } finally {
    db.close();
  }
}
