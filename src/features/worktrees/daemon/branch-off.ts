// A worktree that starts as another checkout now stands.

import { existsSync, realpathSync } from "node:fs";
import { join, relative } from "node:path";
import { RadarError } from "../../../model/errors.ts";
import { listing } from "../../../model/words.ts";
import { copyWork } from "../../../system/git/copy-work.ts";
import { Git } from "../../../system/git/git.ts";
import { findRepository, hasCheckout, resolveBase } from "../../../system/git/repository.ts";
import { unfinishedIn, wayToEnd } from "../../../system/git/unfinished.ts";
import type { Env } from "../../../system/paths.ts";
import type { Branched, Order } from "../api.ts";
import type { Maker } from "./maker.ts";
import type { WorktreeRecords } from "./records.ts";

export async function branchOff(
  maker: Maker,
  records: WorktreeRecords,
  name: string,
  cwd: string,
  env: Env,
): Promise<Branched> {
  const repository = await findRepository(Git.at(cwd, env));
  const { root } = repository;
  const git = Git.at(root, env).quiet();
  const unfinished = await unfinishedIn(git);
  if (unfinished)
    throw new RadarError(
      "unfinished_operation",
      `${root} is in the middle of a git ${unfinished.command}, which cannot be copied. ${wayToEnd(unfinished)} first.`,
    );
  if (await git.text(["ls-files", "--unmerged"]))
    throw new RadarError("unresolved_conflicts", `${root} has conflicts, which cannot be copied. Resolve them first.`);

  const head = await resolveBase(git, undefined);
  // The copy of a worktree is its sibling: measured against the same base, and merged into the same branch.
  const original = records.at(root);
  const order: Order = {
    name,
    env,
    repository: original && hasCheckout(original.source) ? { ...repository, root: original.source } : repository,
    base: original ? { commit: original.baseCommit, ref: original.baseRef } : head,
    start: head.commit,
    merged: original?.merged,
    async fill({ path }) {
      const left = await copyWork(git, git.in(path), head.commit);
      return left.length > 0
        ? [`Changes inside ${listing(left)} were not copied: they belong to another repository.`]
        : [];
    },
  };
  const { record, notes } = await maker.make(order);
  const inside = join(record.path, relative(root, realpathSync(cwd)));
  return { cwd: existsSync(inside) ? inside : record.path, notes, undo: () => maker.discard(record) };
}
