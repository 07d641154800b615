// Wires worktrees: the step of a launch that makes one, the rows' facts, and the methods.
import { existsSync, realpathSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { worktreeTrustStep } from "../../../agents/worktree-trust.ts";
import type { Feature } from "../../../daemon/feature.ts";
import { Lanes } from "../../../daemon/lifecycle/lanes.ts";
import type { Preparer } from "../../../daemon/lifecycle/launch-hooks.ts";
import { logFault } from "../../../daemon/log.ts";
import type { Jobs } from "../../../daemon/server/handlers.ts";
import { Git } from "../../../system/git/git.ts";
import { dropLostSpares } from "../../../system/git/hooks.ts";
import { findRepository, resolveBase } from "../../../system/git/repository.ts";
import type { WorktreeRecord } from "../model/types.ts";
import { Checkouts } from "./checkouts.ts";
import { Furnisher, recallCopies } from "./furnish.ts";
import { Maker } from "./maker.ts";
import { type Parts, worktreeMethods } from "./methods.ts";
import { Names } from "./names.ts";
import { WorktreeRecords } from "./records.ts";

export type Worktrees = Parts & { maker: Maker; feature: Feature; methods: ReturnType<typeof worktreeMethods> };

/** The folder of the worktree that stands where `directory` does in its checkout, if the base has one. */
function counterpart({ path, source }: WorktreeRecord, directory: string): string {
  const inside = join(path, relative(source, directory));
  return inside.startsWith(path) && existsSync(inside) ? inside : path;
}

function preparerOf(maker: Maker): Preparer {
  return async ({ worktree }, { name, cwd, env }) => {
    if (!worktree) return null;
    const git = Git.at(cwd, env);
    const repository = await findRepository(git);
    const base = await resolveBase(git, worktree.base);
    const { record, notes } = await maker.make({ name, repository, base, branch: worktree.branch, env });
    return {
      cwd: counterpart(record, realpathSync(cwd)),
      // Where there is a main checkout, the worktree leads back to it by itself.
      workspace: basename(repository.common) === ".git" ? undefined : repository.name,
      notes,
      undo: () => maker.discard(record),
    };
  };
}

export function createWorktrees(jobs: Jobs): Worktrees {
  const records = new WorktreeRecords(jobs.db);
  const checkouts = new Checkouts(jobs, records);
  const furnisher = new Furnisher(jobs.db);
  const lanes = new Lanes();
  const parts: Parts = { records, checkouts, furnisher, lanes, names: new Names(jobs.fleet, records), guards: [] };
  const maker = new Maker(records, furnisher, lanes);
  jobs.launcher.preparers.push(preparerOf(maker));
  return {
    ...parts,
    maker,
    methods: worktreeMethods(jobs, parts),
    feature: {
      start() {
        for (const record of records.all())
          lanes
            .run(record.common, () => recallCopies(record))
            .catch((error) => logFault("a worktree's copies could not be listed", error));
        checkouts.start();
        for (const common of new Set(records.all().map((record) => record.common)))
          lanes
            .run(common, () => dropLostSpares(Git.at(common).quiet()))
            .catch((error) => logFault("a spare checkout could not be removed", error));
      },
      tick: () => checkouts.tick(),
      row(record) {
        const step = record.reason === "trust" && records.around(record.cwd) && worktreeTrustStep(record.kind);
        return { git: checkouts.row(record), ...(step && { detail: `${record.detail ?? ""} ${step}`.trim() }) };
      },
    },
  };
}
