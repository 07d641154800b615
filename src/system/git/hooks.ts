// The user's hooks, run in a worktree. Their set-up is often in ignored files, which only the user's own checkout has.
import { randomBytes } from "node:crypto";
import { accessSync, constants, existsSync, realpathSync } from "node:fs";
import { copyFile, readFile, writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { RadarError } from "../../model/errors.ts";
import { listFolder } from "../files.ts";
import { type Git, type GitReply, SLOW } from "./git.ts";
import { gitFolderOf, hasCheckout, listWorktrees } from "./repository.ts";
import { Scratch } from "./scratch.ts";

/** What hook managers print as they give up with status 0. */
const GAVE_UP = /Can't find (?:lefthook|Husky|\w+ in PATH).*|No config files with names.*|.*Skipping `pre-commit`.*/;
const LEFTHOOK_FILE = /^\.?lefthook(-local)?\.(ya?ml|toml|jsonc?)$/;
const WAY_ROUND = "Fix that, or pass --no-verify to go on without hooks.";

const folderFor = async (git: Git): Promise<string> => {
  const folder = await git.text(["rev-parse", "--path-format=absolute", "--git-path", "hooks"]);
  return existsSync(folder) ? realpathSync(folder) : folder;
};

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

function lefthookFiles(root: string): string[] {
  const within = (folder: string): string[] =>
    listFolder(join(root, folder)).flatMap((name) => (LEFTHOOK_FILE.test(name) ? join(folder, name) : []));
  return [...within("."), ...within(".config")];
}

export class Hooks {
  /** Git in the worktree, with the hooks of the user's checkout. */
  readonly git: Git;
  /** Git in the worktree finds other hooks by itself, or none, so commits made there have not passed these. */
  readonly foreign: boolean;
  private readonly names: ReadonlySet<string>;
  /** Settings of the hooks that the worktree lacks, and cannot be pointed to. */
  private readonly lacking: readonly string[];

  private constructor(git: Git, foreign: boolean, names: Iterable<string>, lacking: readonly string[]) {
    this.git = git;
    this.foreign = foreign;
    this.names = new Set(names);
    this.lacking = lacking;
  }

  static none(git: Git): Hooks {
    return new Hooks(git.setting("core.hooksPath=/dev/null"), false, [], []);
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
    return new Hooks(
      folder === own ? lent : lent.setting(`core.hooksPath=${folder}`),
      folder !== own || absent.length > 0,
      names,
      absent.filter((file) => file.includes("-local")).map((file) => join(home, file)),
    );
  }

  has(...names: string[]): boolean {
    return names.some((name) => this.names.has(name));
  }

  /** Throws if these hooks would run without a part of their settings. */
  checkWhole(...names: string[]): void {
    if (this.lacking.length > 0 && this.has(...names))
      throw new RadarError(
        "hook_failed",
        `Your hooks cannot run in ${this.git.directory}, which lacks ${this.lacking.join(", ")}. Copy that there, as worktree.copy in .radar.toml does for new worktrees, or pass --no-verify.`,
      );
  }

  /** Throws unless the hooks of this step ran and passed. */
  static judge(what: string, { status, stderr, stdout }: GitReply): void {
    const said = `${stdout.toString().slice(-2000)}${stderr}`.trim();
    const excuse = GAVE_UP.exec(said)?.[0];
    if (status !== 0) throw new RadarError("hook_failed", `${what} failed. ${WAY_ROUND}${said && `\n${said}`}`);
    if (excuse) throw new RadarError("hook_failed", `${what} did not check anything. ${WAY_ROUND}\n${excuse}`);
  }

  /**
   * Gives `use` a git for which all the work from `from` to `head` is staged, as before a commit. It has a head and an
   * index of its own over the worktree's files, so hooks find what is installed there, and no branch of the user's moves.
   */
  staged<T>(from: string, head: string, scratches: string, use: (stage: Stage) => Promise<T>): Promise<T> {
    const quiet = this.git.quiet();
    return Scratch.during(scratches, async ({ folder: scratch }) => {
      // On a branch, because many hooks ask for its name.
      const branch = `radar-merging-${randomBytes(4).toString("hex")}`;
      const spare = join(scratch, branch);
      await quiet.run(["worktree", "add", "--quiet", "--no-checkout", "--no-track", "-b", branch, spare, from]);
      try {
        const [folder, theirs] = [gitFolderOf(spare) as string, gitFolderOf(this.git.directory)];
        const root = theirs ? this.git.directory : spare;
        if (theirs) {
          for (const name of listFolder(theirs).filter((one) => /^(index$|sharedindex\.)/.test(one)))
            await copyFile(join(theirs, name), join(folder, name));
        } else await quiet.in(spare).run(["read-tree", "--reset", "-u", head], SLOW);
        const variables = { GIT_DIR: folder, GIT_INDEX_FILE: join(folder, "index"), GIT_EDITOR: ":" };
        return await use(new Stage(this, this.git.in(root).with(variables), join(folder, "COMMIT_EDITMSG")));
      } finally {
        await quiet.try(["worktree", "remove", "--force", "--force", spare]);
        await quiet.try(["update-ref", "-d", `refs/heads/${branch}`]);
      }
    });
  }
}

export class Stage {
  private readonly hooks: Hooks;
  private readonly git: Git;
  private readonly messageFile: string;

  constructor(hooks: Hooks, git: Git, messageFile: string) {
    this.hooks = hooks;
    this.git = git;
    this.messageFile = messageFile;
  }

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

  /** The files that hooks have rewritten and staged. */
  changedFrom(head: string): Promise<string[]> {
    return this.git.quiet().fields(["diff-index", "--cached", "--name-only", "-z", head, "--"]);
  }
}
