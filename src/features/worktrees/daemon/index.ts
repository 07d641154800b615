// Wires worktrees: the step of a launch that makes one, the rows' facts, and the methods.

import { existsSync, realpathSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { worktreeTrustStep } from "../../../agents/kinds.ts";
import type { Feature } from "../../../daemon/feature.ts";
import { logFault } from "../../../daemon/log.ts";
import { Lanes } from "../../../daemon/operations/lanes.ts";
import type { Services } from "../../../daemon/services.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import { nameFromPrompt } from "../../../model/task-name.ts";
import { plural } from "../../../model/words.ts";
import { Git } from "../../../system/git/git.ts";
import { dropLostSpares } from "../../../system/git/hooks.ts";
import { findRepository, resolveBase } from "../../../system/git/repository.ts";
import { WORKTREES } from "../api.ts";
import { portVariables } from "../model/ports.ts";
import type { WorktreeRecord } from "../model/types.ts";
import { GIT_NAMES } from "../protocol.ts";
import { Checkouts } from "./checkouts.ts";
import { Maker } from "./maker.ts";
import { Merger } from "./merge.ts";
import { diffOf, type Parts, worktreeMethods } from "./methods.ts";
import { Names } from "./names.ts";
import { Ports } from "./ports.ts";
import { WorktreeRecords } from "./records.ts";
import { createReviews } from "./review/index.ts";
import { recallCopies, WorktreeSetup } from "./setup.ts";
import { listVacantWorktrees } from "./vacant.ts";
import { refuseMidTurn } from "./work.ts";

/** The folder of the worktree that stands where `directory` does in its checkout, if the base has one. */
function counterpart({ path, source }: WorktreeRecord, directory: string): string {
  const inside = join(path, relative(source, directory));
  return inside.startsWith(path) && existsSync(inside) ? inside : path;
}

function preparerOf(maker: Maker): Feature["prepare"] {
  return async ({ worktree, prompt = "", ...asked }, { name, cwd, env }) => {
    if (!worktree) return null;
    const git = Git.at(cwd, env);
    const repository = await findRepository(git);
    const base = await resolveBase(git, worktree.base);
    const topic = asked.name === undefined && !asked.name_from ? nameFromPrompt(prompt) : null;
    const { record, notes } = await maker.make({ name, repository, base, branch: worktree.branch, topic, env });
    return {
      cwd: counterpart(record, realpathSync(cwd)),
      // Where there is a main checkout, the worktree leads back to it by itself.
      workspace: basename(repository.common) === ".git" ? undefined : repository.name,
      notes,
      undo: () => maker.discard(record, env),
    };
  };
}

export function createWorktrees(services: Services): Feature {
  const records = new WorktreeRecords(services.db);
  const checkouts = new Checkouts(services, records);
  const ports = new Ports(records);
  const setup = new WorktreeSetup(services.db, ports);
  const lanes = new Lanes();
  const titleOf = (agent: AgentRecord): string | null | undefined => services.rows.of(agent).title;
  const names = new Names(services.fleet, records, titleOf);
  const commentNotes = (root: string): string[] => {
    const unsent = reviews.factsOf(root)?.unsent;
    return unsent ? [`${plural(unsent, "unsent comment")} went with the worktree.`] : [];
  };
  const merger = new Merger(records, checkouts.scratches);
  const parts: Parts = { records, merger, checkouts, setup, lanes, names, guards: [], commentNotes };
  const maker = new Maker(records, setup, lanes, ports);
  const reviews = createReviews(services, parts, () => vacant.refresh());
  const vacant = listVacantWorktrees(services, parts, reviews.factsOf);
  const detailOf = ({ reason, cwd, kind, detail }: AgentRecord): string | null => {
    const step = reason === "trust" && records.around(cwd) && worktreeTrustStep(kind);
    return step ? `${detail ?? ""} ${step}`.trim() : detail;
  };
  services.provide(WORKTREES, {
    ...parts,
    maker,
    detailOf,
    refuseMidTurn,
    branchOff: async (...order) => (await import("./branch-off.ts")).branchOff(maker, records, ...order),
    guard: (check) => void parts.guards.push(check),
    diffOf: (...shown) => diffOf(checkouts, ...shown),
  });
  return {
    methods: { ...worktreeMethods(services, parts), ...reviews.methods },
    prepare: preparerOf(maker),
    wire: ({ cwd }) => ({ env: portVariables(names.worktreeOf({ cwd })) }),
    async start() {
      // Those of an earlier release have none.
      for (const record of records.all().filter(({ port }) => !port))
        await ports.leaseTo(record).catch((error) => logFault("a worktree could not be given ports", error));
      for (const record of records.all())
        lanes
          .run(record.common, () => recallCopies(record))
          .catch((error) => logFault("a worktree's copies could not be listed", error));
      checkouts.start();
      vacant.start();
      for (const common of new Set(records.all().map((record) => record.common)))
        lanes
          .run(common, () => dropLostSpares(Git.at(common).quiet()))
          .catch((error) => logFault("a spare checkout could not be removed", error));
    },
    async beforeForget(agent) {
      const record = names.worktreeOf(agent);
      if (record)
        records.put(Object.assign(record, { workspace: agent.workspace, title: titleOf(agent) ?? record.title }));
    },
    tick() {
      checkouts.tick();
      reviews.tick();
    },
    row: (record) => ({
      git: checkouts.row(record),
      ...reviews.row(record),
      ...(record.reason === "trust" && { detail: detailOf(record) }),
    }),
    rowNames: { git: { ...GIT_NAMES, shared_with: true } },
  };
}
