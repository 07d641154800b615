// What a project asks for in each new worktree: ignored files, and the set-up and teardown that its user has trusted.

import { existsSync, realpathSync } from "node:fs";
import { cp, lstat, realpath } from "node:fs/promises";
import { dirname, join } from "node:path";
import { codeOf, messageOf, RadarError } from "../../../model/errors.ts";
import { age } from "../../../model/words.ts";
import type { Results } from "../../../protocol/methods.ts";
import { Collection } from "../../../store/collection.ts";
import type { Db } from "../../../store/database.ts";
import { installLike } from "../../../system/checks/install.ts";
import { pathspecs } from "../../../system/git/compare.ts";
import { knowsCopies, recordCopies } from "../../../system/git/copies.ts";
import { Git, withoutRepository } from "../../../system/git/git.ts";
import { isSameFile } from "../../../system/git/leftovers.ts";
import { findRepository, gitFolderOf, hasCheckout } from "../../../system/git/repository.ts";
import { ignoredIn, readStatus } from "../../../system/git/status.ts";
import { loginEnvironment } from "../../../system/login-shell.ts";
import type { Env } from "../../../system/paths.ts";
import { shellQuote } from "../../../system/programs.ts";
import { runShell } from "../../../system/shell-command.ts";
import type { Place } from "../api.ts";
import { loadProject, PROJECT_FILE, type Project } from "../config/project.ts";
import { portVariables } from "../model/ports.ts";
import type { WorktreeRecord } from "../model/types.ts";
import type { Ports } from "./ports.ts";

const MAX_COPIED_FILES = 10_000;
const MAX_COPIED_BYTES = 1 << 30;

/** The branch may have a link where the checkout has a folder, and a copy must not follow it out. */
function leadsOutside(root: string, path: string): boolean {
  let folder = dirname(path);
  while (!existsSync(folder)) folder = dirname(folder);
  return realpathSync(folder) !== folder || !`${folder}/`.startsWith(`${root}/`);
}

async function namesToCopy(git: Git, source: string, project: Project | null): Promise<string[]> {
  if (!project?.copy.length) return [];
  const ignored = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard"];
  return git.in(source).fields([...ignored, "--", ...pathspecs(project.copy)]);
}

const isLinkTo = (link: string, target: string): Promise<boolean> =>
  Promise.all([realpath(link), realpath(target)]).then(
    ([one, other]) => one === other,
    () => false,
  );

/** What a set-up command has brought from the checkout, where it is ignored. A rule here is no guard: it can be edited. */
async function broughtBySetup(git: Git, { source, path }: Place): Promise<string[]> {
  const loose = (await readStatus(git.quiet())).dirty.filter(({ isNew }) => isNew).map((file) => file.path);
  const added = [...loose, ...(await ignoredIn(git.quiet())).map(String)];
  if (added.length === 0 || !hasCheckout(source)) return [];
  const input = added.map((name) => `./${name}\0`).join("");
  const { stdout } = await git.in(source).try(["check-ignore", "-z", "--stdin"], { input });
  const brought: string[] = [];
  for (const name of stdout.toString().split("\0").slice(0, -1))
    if (
      (await isLinkTo(join(path, name), join(source, name))) ||
      (await isSameFile(join(source, name), join(path, name)))
    )
      brought.push(name.slice(2));
  return brought;
}

/** For a worktree of an earlier release, which kept no list of its copies. */
export async function recallCopies({ path, source, baseCommit, ready }: WorktreeRecord): Promise<void> {
  const folder = gitFolderOf(path);
  if (!ready || !folder || knowsCopies(folder) || !hasCheckout(source)) return;
  const git = Git.at(path).quiet();
  await recordCopies(git, folder, baseCommit, await namesToCopy(git, source, loadProject(source)));
}

async function copyIgnored({ source, path }: Place, names: string[], { copy, file }: Project): Promise<string[]> {
  if (copy.length === 0) return [];
  const tooMuch = new RadarError(
    "too_large",
    `${file}: worktree.copy names over 10,000 files or 1 GiB. Have worktree.setup make them.`,
  );
  if (names.length > MAX_COPIED_FILES) throw tooMuch;
  const stats = await Promise.all(names.map((name) => lstat(join(source, name))));
  if (stats.reduce((sum, { size }) => sum + size, 0) > MAX_COPIED_BYTES) throw tooMuch;
  for (const name of names.filter((one) => !one.endsWith("/") && !leadsOutside(path, join(path, one))))
    await cp(join(source, name), join(path, name), { force: false, verbatimSymlinks: true });
  return names.length > 0 ? [] : [`${file}: worktree.copy matches no ignored file, so nothing was copied.`];
}

/** `limit` is the key that sets the timeout. `how` and `output` are parts of a sentence about a failure. */
async function runIn(
  place: Place,
  command: string,
  timeoutMs: number,
  limit: string,
  given: Env,
  signal?: AbortSignal,
): Promise<{ status: number | null; how: string; output: string }> {
  const env = { ...withoutRepository(given), ...portVariables(place), RADAR_CHECKOUT: place.source };
  const { status, stopped, output } = await runShell({
    command,
    cwd: place.path,
    env,
    timeoutMs,
    keptBytes: 4096,
    signal,
  });
  const stops = {
    timeout: `ran past ${age(timeoutMs)} (worktree.${limit})`,
    output: "printed without end",
    cancelled: "was stopped",
  };
  const how = stopped ? stops[stopped] : `ended with status ${status}`;
  return { status, how, output: output && ` Its output:\n${output.trimEnd()}` };
}

export class WorktreeSetup {
  /** The digest that is trusted, by repository. */
  private readonly trusted: Collection<string>;

  constructor(
    db: Db,
    private readonly ports: Ports,
  ) {
    this.trusted = new Collection(db, "trusted-projects");
  }

  async trust(cwd: string, revoke: boolean): Promise<Results["radar.worktree.trust"]> {
    const { common, root } = await findRepository(Git.at(cwd));
    if (revoke) {
      this.trusted.remove(common);
      return {
        project: { file: join(root, PROJECT_FILE), setup: null, teardown: null, checks: [], copy: [], trusted: false },
      };
    }
    const project = loadProject(root);
    if (!project) throw new RadarError("not_found", `${root} has no ${PROJECT_FILE}, so there is nothing to trust.`);
    this.trusted.put(common, project.digest);
    const { file, setup, teardown, checks, copy } = project;
    return { project: { file, setup, teardown, checks: checks.map(({ run }) => run), copy, trusted: true } };
  }

  trusts(common: string, { digest }: Project): boolean {
    return this.trusted.get(common) === digest;
  }

  /** Returns notes for the user. */
  async prepare(record: Place, project: Project | null, env: Env, signal?: AbortSignal): Promise<string[]> {
    const { path, source, common } = record;
    const git = Git.at(path, env);
    const names = await namesToCopy(git, source, project);
    const notes = project ? await copyIgnored(record, names, project) : [];
    const remember = async (paths: string[]): Promise<void> => {
      const folder = gitFolderOf(path);
      const files = paths.filter((one) => !one.endsWith("/"));
      if (folder) await recordCopies(git, folder, record.baseCommit, files);
    };
    await remember(names);
    if (!project?.setup) {
      const hint = `Its submodules are not checked out. To have them, put setup = "git submodule update --init" under [worktree] in ${PROJECT_FILE}.`;
      return existsSync(join(path, ".gitmodules")) ? [...notes, hint] : notes;
    }
    const { file, setup: command, setupTimeoutMs: timeoutMs } = project;
    if (!this.trusts(common, project)) {
      const way = `Read the file, then allow it for later worktrees: radar worktree trust ${shellQuote(dirname(file))}`;
      return [...notes, `The set-up command of ${file} was not run, because you have not trusted that content. ${way}`];
    }
    const { status, how, output } = await runIn(record, command, timeoutMs, "setup_timeout", env, signal);
    if (status === 0) {
      const brought = await broughtBySetup(git, record);
      if (brought.length > 0) await remember([...names, ...brought]);
      return notes;
    }
    throw new RadarError("setup_failed", `The set-up command of ${file} ${how}, so no worktree was kept.${output}`);
  }

  /** Sets up a checkout that is only for checks, with ports of its own, and tears it down after `work`. */
  async during<T>(
    checkout: Place,
    project: Project | null,
    { env, signal, outside }: { env: Env; signal: AbortSignal; outside: readonly string[] },
    work: (env: Env) => Promise<T>,
  ): Promise<{ result?: T; hasSetup?: boolean; setupFailure?: string }> {
    const place = { ...checkout, port: await this.ports.lease(checkout.path) };
    const variables = { ...env, ...portVariables(place) };
    try {
      const setupFailure = await this.prepare(place, project, env, signal).then(
        () => null,
        (error) => (codeOf(error) === "setup_failed" ? messageOf(error) : Promise.reject(error)),
      );
      signal.throwIfAborted();
      if (setupFailure !== null) return { setupFailure: setupFailure.replace(", so no worktree was kept", "") };
      const hasSetup = !!project?.setup && this.trusts(place.common, project);
      if (!hasSetup) await installLike(place.path, outside, variables, signal);
      return { result: await work(variables), hasSetup };
    } finally {
      await this.tearDown(place, env, project);
      this.ports.release(place.port);
    }
  }

  /** Never throws, since a failure here must not keep a worktree for ever. Returns notes for the user. */
  async tearDown(place: Place, env?: Env, given?: Project | null): Promise<string[]> {
    const { source, path, common } = place;
    try {
      const project = given === undefined ? loadProject(source === common ? path : source) : given;
      if (!project?.teardown) return [];
      const what = `The teardown command of ${project.file}`;
      if (!this.trusts(common, project)) return [`${what} was not run, because you have not trusted that content.`];
      if (!hasCheckout(path)) return [`${what} was not run, because the worktree was deleted already.`];
      const variables = env ?? (await loginEnvironment(source).catch(() => process.env));
      const ran = await runIn(place, project.teardown, project.teardownTimeoutMs, "teardown_timeout", variables);
      return ran.status === 0 ? [] : [`${what} ${ran.how}.${ran.output}`];
    } catch (error) {
      return [`No teardown command was run. ${messageOf(error)}`];
    }
  }
}
