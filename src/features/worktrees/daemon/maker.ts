// Makes a branch and a worktree, or leaves nothing behind.

import { existsSync, realpathSync, statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Lanes } from "../../../daemon/operations/lanes.ts";
import { RadarError } from "../../../model/errors.ts";
import { numbered, refPart } from "../../../model/names.ts";
import { hash } from "../../../system/digest.ts";
import { ensurePrivateFolder } from "../../../system/files.ts";
import { Git, SLOW } from "../../../system/git/git.ts";
import type { Repository } from "../../../system/git/repository.ts";
import type { Env } from "../../../system/paths.ts";
import { WORKTREES_FOLDER } from "../../../system/programs.ts";
import type { Order } from "../api.ts";
import { loadProject } from "../config/project.ts";
import type { WorktreeRecord } from "../model/types.ts";
import type { Ports } from "./ports.ts";
import type { WorktreeRecords } from "./records.ts";
import type { WorktreeSetup } from "./setup.ts";

/** Worktrees hold work, so they are data, not state. One folder for each repository lets an agent trust all at once. */
function folderFor({ name, common }: Repository): string {
  const given = process.env.XDG_DATA_HOME ?? "";
  const top = join(isAbsolute(given) ? given : join(homedir(), ".local", "share"), WORKTREES_FOLDER);
  ensurePrivateFolder(top);
  return join(realpathSync(top), `${refPart(name)}-${hash(common, 6)}`);
}

/** Git keeps branches as files, so `a` and `a/b` cannot both exist, nor on some systems `a` and `A`. */
function clashOf(branch: string, existing: readonly string[]): string | undefined {
  const wanted = `${branch.toLowerCase()}/`;
  return existing.find(
    (other) => wanted.startsWith(`${other.toLowerCase()}/`) || `${other.toLowerCase()}/`.startsWith(wanted),
  );
}

async function checkBranch(git: Git, branch: string, existing: readonly string[]): Promise<void> {
  if (/^(-|HEAD$|@$|refs\/)/.test(branch) || (await git.ask(["check-ref-format", `refs/heads/${branch}`])) === null)
    throw new RadarError(
      "bad_branch",
      `${JSON.stringify(branch)} is not a name that git takes for a branch. Choose another.`,
    );
  const clash = clashOf(branch, existing);
  if (clash === undefined) return;
  const why =
    clash === branch
      ? `The branch ${branch} exists already`
      : `The branch ${branch} conflicts with the existing branch ${clash}`;
  throw new RadarError("branch_taken", `${why}. Choose another name; to start from that one, pass --base ${clash}.`);
}

/** About 2,500 files. */
const LARGE_INDEX_BYTES = 256 * 1024;

/**
 * Git reads again, at every look, each file written in the same second as its index, until a later index is written.
 * Radar writes none once an agent is there, so it does so now: five times less work for each look at 20,000 files.
 */
async function settleIndex(git: Git): Promise<void> {
  const { size, mtimeMs } = statSync(await git.text(["rev-parse", "--path-format=absolute", "--git-path", "index"]));
  if (size < LARGE_INDEX_BYTES) return;
  await sleep(Math.min(1020, Math.max(0, Math.floor(mtimeMs / 1000) * 1000 + 1020 - Date.now())));
  await git.try(["update-index", "-q", "--refresh"]);
}

export class Maker {
  constructor(
    private readonly records: WorktreeRecords,
    private readonly setup: WorktreeSetup,
    private readonly lanes: Lanes,
    private readonly ports: Ports,
  ) {}

  async make(order: Order): Promise<{ record: WorktreeRecord; notes: string[] }> {
    const { repository, env, signal } = order;
    const project = repository.bare ? null : loadProject(repository.root);
    const record = await this.lanes.run(repository.common, () => this.checkOut(order));
    try {
      await this.ports.leaseTo(record);
      // A bare repository has no checkout to hold the file, so the new one's copy speaks, and has nothing to copy from.
      const own = repository.bare ? loadProject(record.path) : null;
      const notes = (await order.fill?.(record)) ?? [];
      notes.push(...(await this.setup.prepare(record, own ? { ...own, copy: [] } : project, env, signal)));
      await settleIndex(Git.at(record.path, env));
      this.records.put(Object.assign(record, { ready: true }));
      return { record, notes };
    } catch (error) {
      await this.discard(record, env);
      throw error;
    }
  }

  /** Only for a worktree that no agent has been given. */
  async discard(record: WorktreeRecord, env?: Env): Promise<void> {
    await this.setup.tearDown(record, env);
    return this.lanes.run(record.common, () => this.undo(record));
  }

  private async undo(record: WorktreeRecord): Promise<void> {
    const git = Git.at(record.common);
    await rm(record.path, { recursive: true, force: true, maxRetries: 5 });
    // Twice, because git locks a worktree until its checkout ends. Either step may find nothing to undo.
    await git.try(["worktree", "remove", "--force", "--force", record.path]);
    await git.try(["update-ref", "-d", `refs/heads/${record.branch}`, record.startCommit ?? record.baseCommit]);
    this.records.remove(record);
  }

  private async checkOut({ repository, base, env, ...order }: Order): Promise<WorktreeRecord> {
    const git = Git.at(repository.root, env);
    const branches = (await git.text(["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"])).split("\n");
    if (order.branch !== undefined) await checkBranch(git, order.branch, branches);
    const folder = folderFor(repository);
    const prefix = branches.some((branch) => branch.toLowerCase() === "radar") ? "radar-" : "radar/";
    const hasBranch = (name: string): boolean => clashOf(prefix + name, branches) !== undefined;
    const isTaken = (name: string): boolean =>
      existsSync(join(folder, name)) ||
      this.records.all().some((other) => other.name === name) ||
      (order.branch === undefined && !order.topic && hasBranch(name));
    const name = numbered(refPart(order.name), isTaken);

    const record: WorktreeRecord = {
      name,
      path: join(folder, name),
      common: repository.common,
      source: repository.root,
      branch: order.branch ?? prefix + (order.topic ? numbered(order.topic, hasBranch) : name),
      baseCommit: base.commit,
      baseRef: base.ref,
      startCommit: order.start,
      merged: order.merged ?? null,
      ready: false,
      group: order.group ?? null,
      createdAt: Date.now(),
    };
    this.records.put(record);
    try {
      order.onRecorded?.(record);
      const start = order.start ?? base.commit;
      await git.run(["worktree", "add", "--quiet", "--no-track", "-b", record.branch, record.path, start], SLOW);
    } catch (error) {
      await this.undo(record);
      throw error;
    }
    return record;
  }
}
