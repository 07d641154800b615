// A checkout of nothing but a tree, set up as the project sets up any worktree. It is what whoever merges a Version gets.

import { existsSync } from "node:fs";
import { realpath, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { codeOf, messageOf } from "../../../model/errors.ts";
import { Git, SLOW, withoutRepository } from "../../../system/git/git.ts";
import { Scratch } from "../../../system/git/scratch.ts";
import type { Env } from "../../../system/paths.ts";
import { runShell } from "../../../system/shell-command.ts";
import { loadProject, type Project, type WorktreeRecord, type Worktrees } from "../../worktrees/api.ts";
import type { Attempt, RunRecord } from "../model/types.ts";

const INSTALL_TIMEOUT_MS = 10 * 60_000;
/** By the file that tells which one a project uses. Each installs from its cache alone, which the Draft's install filled. */
const INSTALLS: Record<string, [file: string, command: string][]> = {
  node_modules: [
    ["pnpm-lock.yaml", "pnpm install --offline --frozen-lockfile"],
    [".yarnrc.yml", "YARN_ENABLE_NETWORK=0 yarn install --immutable"],
    ["yarn.lock", "yarn install --offline --frozen-lockfile"],
    ["package.json", "npm install --offline --no-audit --no-fund --no-update-notifier"],
  ],
  ".venv": [["uv.lock", "uv sync --offline --frozen"]],
};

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

/** With no set-up to say how, dependencies are installed again wherever the Draft has them. The checks judge the result. */
async function installLikeDraft(
  path: string,
  outside: readonly string[],
  env: Env,
  signal: AbortSignal,
): Promise<void> {
  for (const entry of outside.toSorted((a, b) => a.length - b.length)) {
    const [, folder = "", name = ""] = /^(.*\/)?(node_modules|\.venv)\/$/.exec(entry) ?? [];
    const cwd = join(path, folder);
    const command = INSTALLS[name]?.find(([file]) => existsSync(join(cwd, file)))?.[1];
    if (!command || existsSync(join(path, entry))) continue;
    await runShell({ command, cwd, env: withoutRepository(env), timeoutMs: INSTALL_TIMEOUT_MS, keptBytes: 0, signal });
  }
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
  work: (path: string) => Promise<T>,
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
    const record = { path, source: root, common, baseCommit: run.base.commit } as WorktreeRecord;
    const setupFailure = await setup.prepare(record, project, env, signal).then(
      () => null,
      (error) => (codeOf(error) === "setup_failed" ? messageOf(error) : Promise.reject(error)),
    );
    signal.throwIfAborted();
    if (setupFailure !== null) return { setupFailure: setupFailure.replace(", so no worktree was kept", "") };
    const hasSetup = !!project?.setup && setup.trusts(common, project);
    if (!hasSetup) await installLikeDraft(path, outside, env, signal);
    return { result: await work(path), hasSetup };
  } finally {
    await removeCleanCheckout(run, attempt);
  }
}
