// From what the user typed to a checkout, and back.

import { existsSync, realpathSync } from "node:fs";
import type { Fleet } from "../../../daemon/fleet/fleet.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import { RadarError } from "../../../model/errors.ts";
import { noSuch } from "../../../model/names.ts";
import { checkoutOf } from "../../../system/git/repository.ts";
import type { Named, Owned } from "../api.ts";
import type { WorktreeRecord } from "../model/types.ts";
import type { WorktreeRecords } from "./records.ts";

export type { Named, Owned };

const realOf = (directory: string): string => (existsSync(directory) ? realpathSync(directory) : directory);

export class Names {
  constructor(
    private readonly fleet: Fleet,
    private readonly records: WorktreeRecords,
    private readonly titleOf: (agent: AgentRecord) => string | null | undefined,
  ) {}

  /** The agents of each worktree: those that run, oldest first, and then the last to end. The first has its work. */
  occupants(): Map<WorktreeRecord, AgentRecord[]> {
    const occupants = new Map(this.records.all().map((record) => [record, [] as AgentRecord[]]));
    const endOf = ({ end }: AgentRecord): number => end?.at ?? Number.MAX_SAFE_INTEGER;
    for (const agent of this.fleet.all().sort((a, b) => endOf(b) - endOf(a))) {
      const record = this.worktreeOf(agent);
      if (record) occupants.get(record)?.push(agent);
    }
    return occupants;
  }

  worktreeOf({ cwd }: Pick<AgentRecord, "cwd">): WorktreeRecord | undefined {
    return this.records.around(realOf(cwd));
  }

  /** What to call it so that `find` comes back to it: an agent's name comes before a worktree's. */
  nameOf(record: WorktreeRecord, agents: readonly { name: string }[]): string {
    return agents[0]?.name ?? (this.fleet.isTaken(record.name) ? record.path : record.name);
  }

  find(given: string): Named {
    const agent = this.fleet.lookUp(given);
    if (agent) {
      const record = this.worktreeOf(agent);
      const root = record?.path ?? checkoutOf(agent.cwd);
      if (root) return { name: agent.name, agent, root, record };
      if (!existsSync(agent.cwd))
        throw new RadarError("not_found", `The directory of ${agent.name} is gone, and Radar has no worktree there.`);
      throw new RadarError("not_a_repository", `${agent.name} works in ${agent.cwd}, which is not in a git checkout.`);
    }
    const occupants = [...this.occupants()];
    const found = occupants.find(([{ name, path }]) => name === given.normalize("NFC") || path === given);
    if (found) return { name: this.nameOf(...found), agent: found[1][0], root: found[0].path, record: found[0] };
    const known = occupants.map((pair) => this.nameOf(...pair));
    throw noSuch("agent or worktree", given, known, "radar worktree list");
  }

  owned(given: string): Owned {
    const { record, ...named } = this.find(given);
    if (record) return { ...named, record, title: (named.agent && this.titleOf(named.agent)) || record.title || null };
    throw new RadarError(
      "not_radar_worktree",
      `${named.name} works in ${named.root}, which Radar did not make, so it leaves it alone. Use git there.`,
    );
  }
}
