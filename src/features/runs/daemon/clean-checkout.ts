// A checkout of nothing but a tree, set up as the project sets up any worktree. It is what whoever merges a Version gets.

import { realpath, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Git, SLOW } from "../../../system/git/git.ts";
import { Scratch } from "../../../system/git/scratch.ts";
import type { Env } from "../../../system/paths.ts";
import { loadProject, type Project, type Worktrees } from "../../worktrees/api.ts";
import type { Attempt, RunRecord } from "../model/types.ts";

/** Beside its Draft, so that paths which lead out of the repository lead to the same places. */
const pathOf = ({ id }: RunRecord, { draft, number }: Attempt): string =>
  join(dirname(draft?.path ?? ""), `check-${id}-${number}`);

export function projectFor({ repository }: RunRecord, checkout: string): Project | null {
  const project = loadProject(repository.bare ? checkout : repository.root);
  return project && repository.bare ? { ...project, copy: [] } : project;
}

async function pathsWithMode(git: Git, mode: string): Promise<string[]> {
  const entries = await git.fields(["ls-files", "-z", "--stage"]);
  return entries.filter((entry) => entry.startsWith(`${mode} `)).map((entry) => entry.slice(entry.indexOf("\t") + 1));
}

/** What a Draft holds and a checkout of its tree would not: ignored files, empty folders, the insides of submodules. */
export function outsideTree(git: Git, tree: string, scratches: string): Promise<string[]> {
  return Scratch.during(scratches, async ({ folder }) => {
    const indexed = git.with({ GIT_INDEX_FILE: join(folder, "index") });
    await indexed.run(["read-tree", tree]);
    const submodules = await pathsWithMode(indexed, "160000");
    return [...(await indexed.fields(["ls-files", "-z", "--others", "--directory"])), ...submodules];
  });
}

/** Also clears away one that a crash left. */
export async function removeCleanCheckout(run: RunRecord, attempt: Attempt): Promise<void> {
  if (!attempt.draft) return;
  const path = pathOf(run, attempt);
  // A set-up may leave folders that cannot be emptied. The next removal tries again.
  await rm(path, { recursive: true, force: true, maxRetries: 5 }).catch(() => {});
  await Git.at(run.repository.common).quiet().try(["worktree", "remove", "--force", "--force", path]);
}

/** Whoever merges the Version has no Draft, so a committed link into it leads nowhere. */
async function cutLinksInto(draft: string, path: string): Promise<void> {
  for (const name of await pathsWithMode(Git.at(path).quiet(), "120000")) {
    const link = join(path, name);
    if (`${await realpath(link).catch(() => "")}/`.startsWith(`${draft}/`)) await rm(link);
  }
}

interface CleanOrder {
  run: RunRecord;
  attempt: Attempt;
  commit: string;
  outside: readonly string[];
  env: Env;
  signal: AbortSignal;
}

/** `hasSetup`: the project has a set-up command that was run. */
export async function inCleanCheckout<T>(
  { run, attempt, commit, outside, env, signal }: CleanOrder,
  { setup, lanes }: Worktrees,
  work: (path: string, env: Env) => Promise<T>,
): Promise<{ result?: T; hasSetup?: boolean; setupFailure?: string }> {
  const { common, root } = run.repository;
  const path = pathOf(run, attempt);
  try {
    await lanes.run(common, async () => {
      await removeCleanCheckout(run, attempt);
      await Git.at(root, env).run(["worktree", "add", "--quiet", "--detach", path, commit], SLOW);
    });
    if (attempt.draft) await cutLinksInto(attempt.draft.path, path);
    const project = projectFor(run, path);
    const place = { path, source: root, common, baseCommit: run.base.commit };
    return await setup.during(place, project, { env, signal, outside }, (variables) => work(path, variables));
  } finally {
    await removeCleanCheckout(run, attempt);
  }
}
