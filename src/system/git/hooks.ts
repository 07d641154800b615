// The user's hooks, run in a worktree. Their set-up is often in ignored files, which only the user's own checkout has.

import { randomBytes } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { cp, mkdir, readdir, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { basename, delimiter, dirname, join, relative } from "node:path";
import { RadarError } from "../../model/errors.ts";
import { isDirectory, listFolder } from "../files.ts";
import { isExecutable } from "../programs.ts";
import { type Git, type GitReply, SLOW } from "./git.ts";
import { isSameFile } from "./leftovers.ts";
import { gitFolderOf, hasCheckout, listWorktrees } from "./repository.ts";
import { Scratch } from "./scratch.ts";
import { ignoredIn } from "./status.ts";

/** What hook managers print as they give up with status 0. */
const GAVE_UP = /Can't find (?:lefthook|Husky|\w+ in PATH).*|No config files with names.*|.*Skipping `pre-commit`.*/;
const LEFTHOOK_FILE = /^\.?lefthook(-local)?\.(ya?ml|toml|jsonc?)$/;
const SPARE = "radar-merging-";
const WAY_ROUND = "Fix that, or pass --no-verify to skip the hooks.";

const folderFor = async (git: Git): Promise<string> => {
  const folder = await git.text(["rev-parse", "--path-format=absolute", "--git-path", "hooks"]);
  return existsSync(folder) ? realpathSync(folder) : folder;
};

function lefthookFiles(root: string): string[] {
  const within = (folder: string): string[] =>
    listFolder(join(root, folder)).flatMap((name) => (LEFTHOOK_FILE.test(name) ? join(folder, name) : []));
  return [...within("."), ...within(".config")];
}

/** Links a worktree's ignored files and submodules into another checkout, where hooks need them as much. */
async function linkIgnoredFiles(git: Git, to: string): Promise<void> {
  const links = (await git.fields(["ls-files", "-z", "--stage"])).filter((entry) => entry.startsWith("160000 "));
  const ignored = (await ignoredIn(git)).map((name) => name.toString());
  for (const path of [...ignored, ...links.map((entry) => entry.slice(entry.indexOf("\t") + 1))]) {
    // A rule such as `node_modules/` matches a folder, and not a link to one.
    const inside = isDirectory(join(git.directory, path)) ? listFolder(join(git.directory, path)) : [""];
    for (const name of inside.filter((one) => one !== ".git").map((one) => join(path, one))) {
      await mkdir(dirname(join(to, name)), { recursive: true });
      // A hook that misses the file says so.
      await symlink(join(git.directory, name), join(to, name)).catch(() => {});
    }
  }
}

/** Hooks that lie among a checkout's files, by a relative `core.hooksPath`. */
interface Placed {
  home: string;
  /** Relative to `home`: their folder, and the one with all their scripts. Husky keeps those above its own `_`. */
  folder: string;
  scripts: string;
}

function placeOf(home: string, hooks: string): Placed | null {
  const folder = relative(home, hooks);
  const scripts = basename(folder) === "_" ? dirname(folder) : folder;
  return /^(\.\.?|\.git)?(\/|$)/.test(scripts) ? null : { home, folder, scripts };
}

async function hasSame(root: string, { home, scripts }: Placed): Promise<boolean> {
  for (const name of await readdir(join(home, scripts), { recursive: true })) {
    const [theirs, ours] = [join(home, scripts, name), join(root, scripts, name)];
    if (isDirectory(theirs)) continue;
    if (isExecutable(theirs) !== isExecutable(ours) || !(await isSameFile(theirs, ours))) return false;
  }
  return true;
}

/** Many hooks find the files to check from their own path, so they must lie in the checkout that they are to check. */
async function install(git: Git, { home, folder, scripts }: Placed): Promise<Git> {
  const to = join(realpathSync(git.directory), scripts);
  let above = dirname(to);
  while (!existsSync(above)) above = dirname(above);
  // The branch may have a link on the way.
  const inPlace = git.setting(`core.hooksPath=${join(home, folder)}`);
  if (realpathSync(above) !== above) return inPlace;
  await rm(to, { recursive: true, force: true });
  await cp(join(home, scripts), to, { recursive: true, verbatimSymlinks: true });
  const links = await readdir(join(git.directory, folder));
  // A link that leads nowhere here would be passed over in silence.
  const works = links.every((name) => existsSync(join(git.directory, folder, name)));
  return works ? git.setting(`core.hooksPath=${join(git.directory, folder)}`) : inPlace;
}

/** A spare checkout has the name of its branch. */
async function dropSpare(git: Git, path: string): Promise<void> {
  await git.try(["worktree", "remove", "--force", "--force", path], SLOW);
  await git.try(["update-ref", "-d", `refs/heads/${basename(path)}`]);
}

/** Clears away what a daemon that died during hooks left in a repository, once its scratch folders are gone. */
export async function dropLostSpares(git: Git): Promise<void> {
  if (!listFolder(join(git.directory, "worktrees")).some((name) => name.startsWith(SPARE))) return;
  for (const { path } of await listWorktrees(git))
    if (basename(path).startsWith(SPARE) && basename(dirname(path)).startsWith("git-") && !hasCheckout(path))
      await dropSpare(git, path);
}

interface Found {
  names: readonly string[];
  /** Settings of the hooks that the worktree lacks, and cannot be pointed to. */
  lacking: readonly string[];
  placed: Placed | null;
}

export class Hooks {
  private constructor(
    /** Git in the worktree, with the hooks of the user's checkout. */
    readonly git: Git,
    /** Git in the worktree finds other hooks by itself, or none, so commits made there have not passed these. */
    readonly foreign: boolean,
    private readonly found: Found,
  ) {}

  static none(git: Git): Hooks {
    return new Hooks(git.setting("core.hooksPath=/dev/null"), false, { names: [], lacking: [], placed: null });
  }

  /** `git` is as the user would run it, in the worktree. `source` is the checkout that the worktree was made from. */
  static async find(git: Git, source: string): Promise<Hooks> {
    const own = await folderFor(git);
    const main = (await listWorktrees(git))[0]?.path ?? source;
    let [home, folder] = [git.directory, own];
    // The source wins, unless it is a worktree that lacks them too.
    for (const checkout of [...new Set([main, source])].filter(hasCheckout)) {
      const found = await folderFor(git.in(checkout));
      if (existsSync(found)) [home, folder] = [checkout, found];
    }
    const declared = (await git.ask(["config", "--get-regexp", "^hook\\..*\\.event$"]))?.split("\n") ?? [];
    const names = [
      ...listFolder(folder).filter((name) => isExecutable(join(folder, name))),
      ...declared.map((line) => line.slice(line.lastIndexOf(" ") + 1)),
    ];
    const settings = lefthookFiles(home);
    const shared = settings.find((file) => !file.includes("-local"));
    const absent = settings.filter((file) => !existsSync(join(git.directory, file)));
    const lent = git.with({
      PATH: [git.variable("PATH"), join(home, "node_modules", ".bin")].filter(Boolean).join(delimiter),
      ...(shared && !git.variable("LEFTHOOK_CONFIG") && { LEFTHOOK_CONFIG: join(home, shared) }),
    });
    const placed = existsSync(folder) ? placeOf(home, folder) : null;
    const native =
      folder === own ||
      (!!placed && own === join(git.directory, placed.folder) && (await hasSame(git.directory, placed)));
    const foreign = !native || absent.length > 0;
    const lacking = absent.filter((file) => file.includes("-local")).map((file) => join(home, file));
    return new Hooks(native ? lent : lent.setting(`core.hooksPath=${folder}`), foreign, { names, lacking, placed });
  }

  has(...names: string[]): boolean {
    return names.some((name) => this.found.names.includes(name));
  }

  /** Throws if these hooks would run without a part of their settings. */
  checkWhole(...names: string[]): void {
    const { lacking } = this.found;
    if (lacking.length > 0 && this.has(...names))
      throw new RadarError(
        "hook_failed",
        `Your hooks cannot run in ${this.git.directory}, which lacks ${lacking.join(", ")}. Copy that there, as worktree.copy in .radar.toml does for new worktrees, or pass --no-verify.`,
      );
  }

  /** Throws unless the hooks of this step ran and passed. */
  static judge(what: string, { status, stderr, stdout }: GitReply): void {
    const said = `${stdout.toString().slice(-2000)}${stderr}`.trim();
    const gaveUp = GAVE_UP.exec(said)?.[0];
    if (status !== 0) throw new RadarError("hook_failed", `${what} failed${said ? `: ${said}` : "."}\n${WAY_ROUND}`);
    if (gaveUp) throw new RadarError("hook_failed", `${what} did not check anything: ${gaveUp}\n${WAY_ROUND}`);
  }

  /**
   * Gives `use` a spare checkout with all the work from `from` to `head` staged, as before a commit. It has to be a real
   * one: tools such as lint-staged drop git's variables, and find the repository from their directory.
   */
  staged<T>(from: string, head: string, scratches: string, use: (stage: Stage) => Promise<T>): Promise<T> {
    const quiet = this.git.quiet();
    return Scratch.during(scratches, async ({ folder: scratch }) => {
      // On a branch, because many hooks ask for its name.
      const branch = `${SPARE}${randomBytes(4).toString("hex")}`;
      const spare = join(scratch, branch);
      await quiet.run(["worktree", "add", "--quiet", "--no-checkout", "--no-track", "-b", branch, spare, from]);
      try {
        await quiet.in(spare).run(["read-tree", "--reset", "-u", head], SLOW);
        if (hasCheckout(quiet.directory)) await linkIgnoredFiles(quiet, spare);
        const folder = gitFolderOf(spare) as string;
        const git = this.git.in(spare).with({ GIT_INDEX_FILE: join(folder, "index"), GIT_EDITOR: ":" });
        const { placed } = this.found;
        return await use(new Stage(this, placed ? await install(git, placed) : git, join(folder, "COMMIT_EDITMSG")));
      } finally {
        await dropSpare(quiet, spare);
      }
    });
  }
}

export class Stage {
  constructor(
    private readonly hooks: Hooks,
    private readonly git: Git,
    private readonly messageFile: string,
  ) {}

  async run(name: string, ...args: string[]): Promise<void> {
    if (!this.hooks.has(name)) return;
    this.hooks.checkWhole(name);
    Hooks.judge(
      `Your ${name} hook`,
      await this.git.try(["hook", "run", "--ignore-missing", name, "--", ...args], SLOW),
    );
  }

  /** The message as these hooks leave it. */
  async message(text: string, names: readonly string[]): Promise<string> {
    await writeFile(this.messageFile, `${text}\n`);
    for (const name of names) await this.run(name, this.messageFile, ...(name === "commit-msg" ? [] : ["message"]));
    return (await readFile(this.messageFile, "utf8")).trimEnd();
  }

  /** The tree that is staged, with whatever hooks have rewritten. */
  tree(): Promise<string> {
    return this.git.quiet().text(["write-tree"]);
  }
}
