// A checkout that holds exactly one commit's files. They are kept between uses, so that only those which differ are
// written. All else is new each time: whatever git does not track is removed, and it gets a fresh git folder.
import { spawnSync } from "node:child_process";
import { realpathSync, statSync } from "node:fs";
import { copyFile, mkdir, mkdtemp, readdir, rename, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { ensurePrivateFolder, listFolder, readText } from "../../../system/files.ts";
import { pathsBetween } from "../../../system/git/compare.ts";
import { Git, SLOW } from "../../../system/git/git.ts";
import { gitFolderOf } from "../../../system/git/repository.ts";
import type { Env } from "../../../system/paths.ts";

/** Whatever the user's settings say, every file is there and every change to one is seen. */
const EXACT = [
  "core.sparseCheckout=false",
  "index.sparse=false",
  "core.ignoreStat=false",
  "core.trustctime=true",
  "core.checkStat=default",
  "submodule.recurse=false",
  "checkout.workers=0",
  "core.preloadIndex=true",
];

async function erase(path: string): Promise<void> {
  const remove = (): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 3 });
  await remove().catch(() => {
    // Go's module cache, for one, is read-only.
    spawnSync("chmod", ["-R", "u+rwX", path]);
    return remove();
  });
}

export class ScratchCheckout {
  readonly path: string;
  /** Its index, its commit and its repository's path lie here, where a check's own git does not write. */
  private readonly home: string;

  /** Its folder has a name of its own, since tools such as Docker Compose name what they make after it. */
  constructor(
    parent: string,
    name: string,
    private readonly common: string,
  ) {
    ensurePrivateFolder(parent);
    this.home = join(realpathSync(parent), name);
    this.path = join(this.home, name);
  }

  /** Takes one out of its repository, where a crash may have left it, and deletes it if it lies unused. */
  static async tidy(parent: string, name: string, unusedMs: number): Promise<void> {
    const checkout = new ScratchCheckout(parent, name, readText(join(parent, name, "repository")) ?? "/nonexistent");
    const usedAt = statSync(join(checkout.home, "commit"), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    await checkout.close();
    if (Date.now() - usedAt >= unusedMs) await erase(checkout.home);
  }

  /** Makes it a worktree of the repository, with no files touched yet. The caller holds the repository's lane. */
  async register(commit: string): Promise<void> {
    await this.close();
    await mkdir(this.path, { recursive: true });
    await writeFile(join(this.home, "repository"), this.common);
    // Git adds a worktree only in an empty folder.
    const empty = join(this.home, "new", basename(this.path));
    await erase(empty);
    await Git.at(this.common).quiet().run(["worktree", "add", "--quiet", "--no-checkout", "--detach", empty, commit]);
    await writeFile(join(gitFolderOf(empty) as string, "gitdir"), `${join(this.path, ".git")}\n`);
    await erase(empty);
  }

  /** Returns a function that lists the tracked files that have changed since. */
  async fill(commit: string, env: Env): Promise<() => Promise<string[]>> {
    const folder = this.gitFolders()[0] as string;
    const [index, mark] = [join(this.home, "index"), join(this.home, "commit")];
    const git = EXACT.reduce((so, setting) => so.setting(setting), Git.at(this.path, env).quiet()).with({
      GIT_DIR: folder,
      GIT_WORK_TREE: this.path,
      GIT_INDEX_FILE: index,
    });
    const checkOut = (): Promise<unknown> => git.run(["read-tree", "--reset", "-u", commit], SLOW);
    const last = readText(mark);
    // Without the mark, as after a crash from here on, the next use starts from nothing.
    await rm(mark, { force: true });
    const update = async (): Promise<boolean> => {
      // Attributes change how files that are otherwise the same are written.
      if (!last || (await pathsBetween(git, last, commit)).some((path) => basename(path) === ".gitattributes"))
        return false;
      await this.sweep(git);
      await checkOut();
      return true;
    };
    if (!(await update().catch(() => false))) {
      for (const path of [this.path, index, `${index}.lock`]) await erase(path);
      await mkdir(this.path);
      await checkOut();
    }
    await writeFile(join(this.path, ".git"), `gitdir: ${folder}\n`);
    await copyFile(index, join(folder, "index"));
    await writeFile(mark, commit);
    return () => git.fields(["ls-files", "-z", "--modified"]);
  }

  /** Leaves no trace of it in the repository. */
  async close(): Promise<void> {
    for (const folder of this.gitFolders()) {
      // First, so that git no longer counts the rest.
      await rm(join(folder, "gitdir"), { force: true });
      await erase(folder);
    }
  }

  private gitFolders(): string[] {
    const all = join(this.common, "worktrees");
    return listFolder(all)
      .filter((name) => name.startsWith(basename(this.path)))
      .map((name) => join(all, name))
      .filter((folder) => readText(join(folder, "gitdir"))?.includes(`/${basename(this.path)}/.git`));
  }

  /** `git clean` would leave the insides of submodules, a `.git` in a tracked folder, sockets and pipes. */
  private async sweep(git: Git): Promise<void> {
    const [files, folders] = [new Set<string>(), new Set<string>()];
    // As latin1, names that are not UTF-8 keep their bytes.
    for (const entry of await git.fields(["ls-files", "-z", "--stage"], "latin1")) {
      const name = entry.slice(entry.indexOf("\t") + 1);
      (entry.startsWith("160000") ? folders : files).add(name);
      for (let above = dirname(name); above !== "." && !folders.has(above); above = dirname(above)) folders.add(above);
    }
    const top = Buffer.from(`${this.path}/`);
    const at = (name: string): Buffer => Buffer.concat([top, Buffer.from(name, "latin1")]);
    const trash = await mkdtemp(join(this.home, "trash-"));
    let moved = 0;
    const walk = async (prefix: string): Promise<void> => {
      const inner: string[] = [];
      for (const entry of await readdir(at(prefix), { encoding: "latin1", withFileTypes: true })) {
        const name = prefix + entry.name;
        if (entry.isDirectory() && folders.has(name)) inner.push(`${name}/`);
        else if (entry.isDirectory() || !files.has(name)) await rename(at(name), join(trash, String(moved++)));
      }
      const failed = (await Promise.allSettled(inner.map(walk))).find(({ status }) => status === "rejected");
      if (failed) throw (failed as PromiseRejectedResult).reason;
    };
    await walk("");
    // Deleting a `node_modules` takes seconds, which nothing need wait for. What is left goes the next time.
    for (const name of listFolder(this.home).filter((one) => one.startsWith("trash-")))
      erase(join(this.home, name)).catch(() => {});
  }
}
