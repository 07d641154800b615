// Moves a branch that is checked out, and its files. `git merge --ff-only` cannot be told which commit or branch to expect.
import { closeSync, constants, lstatSync, openSync, rmdirSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { RadarError } from "../../model/errors.ts";
import { attempt } from "../../model/values.ts";
import { listing } from "../../model/words.ts";
import { listFolder, readText } from "../files.ts";
import { type Git, SLOW } from "./git.ts";
import { commitOf, currentBranch, gitFolderOf } from "./repository.ts";
import { Scratch } from "./scratch.ts";

/** In the checkout's git folder, from before a lock is taken until the branch and its files agree. */
const NOTE = "radar-advance";
const WAIT = { mostMs: 60_000, pollMs: 50 };

/**
 * Git compares the branch and locks it, and `HEAD`, before a file is written, and gives up unless it is told to commit.
 * This is one program so that it runs to its end when the daemon does not.
 */
const ADVANCE = `!advance() {
  ref=$1 tip=$2 commit=$3 note=$4 folder=$(mktemp -d "\${TMPDIR:-/tmp}/radar-advance-XXXXXX") && mkfifo "$folder/replies" || exit
  files() { git read-tree -m -u --no-recurse-submodules "$@" "$tip" "$commit" >&2; }
  refuse() { rm -f "$note"; exit 1; }
  {
    exec 3< "$folder/replies"
    printf '%s\\n' "$ref" "$tip" "$commit" "$folder/replies" "$PWD" > "$note" || refuse
    printf 'start\\nupdate %s %s %s\\nprepare\\n' "$ref" "$commit" "$tip"
    read -r _ <&3 && read -r _ <&3 || refuse
    test "$(git symbolic-ref --quiet HEAD)" = "$ref" || { echo "It has moved to another branch." >&2; refuse; }
    files --dry-run 2> /dev/null || { git update-index -q --refresh > /dev/null; files --dry-run; } || refuse
    files && echo commit && read -r _ <&3 && rm -f "$note" && : > "$folder/moved"
  } | git update-ref -m "$5" --stdin > "$folder/replies"
  test -e "$folder/moved"; moved=$?
  rm -rf "$folder"
  test $moved = 0 || exit
  git update-ref ORIG_HEAD "$tip"
  git hook run --ignore-missing post-merge -- 0 || true
}; advance`;

interface Move {
  ref: string;
  tip: string;
  commit: string;
}

/** Names are latin1, which keeps their bytes. `entry` is as `update-index --index-info` takes it. */
async function changesOf(git: Git, { tip, commit }: Move): Promise<{ path: string; how: string; entry: string }[]> {
  const compare = ["diff-tree", "-r", "--raw", "--no-renames", "--ignore-submodules=none", "-z", tip, commit];
  const fields = await git.fields(compare, "latin1");
  return fields.flatMap((field, at) => {
    const [, mode, , id, how = ""] = field.split(" ");
    const path = fields[at + 1] ?? "";
    return at % 2 === 0 ? { path, how, entry: `${mode} ${id}\t${path}\0` } : [];
  });
}

const statIn = ({ directory }: Git, path: string) =>
  attempt(() => lstatSync(Buffer.concat([Buffer.from(`${directory}/`), Buffer.from(path, "latin1")])));
const bytesOf = (parts: readonly string[]): Buffer => Buffer.from(parts.join(""), "latin1");

/** `read-tree` refuses to overwrite any file of the user's but an ignored one. */
async function ignoredInTheWay(git: Git, move: Move): Promise<string[]> {
  const changes = await changesOf(git, move);
  const deleted = new Set(changes.flatMap(({ path, how }) => (how === "D" ? path : [])));
  const taken = new Set<string>();
  const folders = new Set(["."]);
  for (const { path, entry } of changes.filter(({ how }) => how === "A")) {
    const found = statIn(git, path);
    if (found && !(found.isDirectory() && entry.startsWith("160000"))) taken.add(path);
    for (let above = dirname(path); !folders.has(above); above = dirname(above)) {
      folders.add(above);
      if (statIn(git, above)?.isDirectory() === false && !deleted.has(above)) taken.add(above);
    }
  }
  if (taken.size === 0) return [];
  const isTaken = (path: string): boolean => path !== "." && (taken.has(path) || isTaken(dirname(path)));
  const ignored = await git.fields(["ls-files", "-z", "--others", "--ignored", "--exclude-standard"], "latin1");
  return ignored.filter((path) => isTaken(path.replace(/\/$/, ""))).map((path) => bytesOf([path]).toString());
}

/** Throws where the checkout cannot take it, or the branch is not at `tip`. Nothing has changed then. */
export async function advance(git: Git, move: Move, message: string, scratches: string): Promise<void> {
  const refusal = (why: string): RadarError =>
    new RadarError("checkout_busy", `${git.directory} cannot take the merge, so nothing was merged. ${why}`);
  const ignored = await ignoredInTheWay(git.quiet(), move);
  if (ignored.length > 0) throw refusal(`It would overwrite ${listing(ignored)}, which git ignores. Move that away.`);
  const note = join(gitFolderOf(git.directory) as string, NOTE);
  const { status, stderr } = await git
    .setting(`alias.radar-advance=${ADVANCE}`)
    .try(["radar-advance", move.ref, move.tip, move.commit, note, message], SLOW);
  if (status === 0) return;
  await undoCutAdvance(git, scratches);
  throw refusal(stderr.trim());
}

/** Only a pipe that someone reads can be opened in this way. */
const isRead = (pipe: string): boolean =>
  attempt(() => closeSync(openSync(pipe, constants.O_WRONLY | constants.O_NONBLOCK)) ?? true) ?? false;

/** The checkouts in which a move has begun and not ended, found without running git. */
export function checkoutsCutOff(common: string): string[] {
  const linked = listFolder(join(common, "worktrees")).map((name) => join(common, "worktrees", name));
  return [common, ...linked].flatMap(
    (folder) => readText(join(folder, NOTE))?.split("\n").slice(4, -1).join("\n") || [],
  );
}

/** Waits for a move that outlived its daemon. After one that was killed, as by a reboot, it puts the files back. */
export async function undoCutAdvance(git: Git, scratches: string): Promise<void> {
  const folder = gitFolderOf(git.directory) ?? "/nonexistent";
  const note = join(folder, NOTE);
  const [ref = "", tip = "", commit = "", pipe] = readText(note)?.split("\n") ?? [];
  if (!pipe) return;
  for (let waited = 0; isRead(pipe); waited += WAIT.pollMs) {
    if (waited >= WAIT.mostMs)
      throw new RadarError("checkout_busy", `An earlier merge is still writing to ${git.directory}. Try again later.`);
    await sleep(WAIT.pollMs);
  }
  const begunAt = statSync(note, { throwIfNoEntry: false })?.mtimeMs;
  if (begunAt === undefined) return;
  const quiet = git.quiet();
  const lock = await quiet.text(["rev-parse", "--path-format=absolute", "--git-path", `${ref}.lock`]);
  // The branch's lock names our commit, so it is ours, and so are those that were taken just after it.
  if (readText(lock)?.trim() === commit)
    for (const path of [join(folder, "index.lock"), join(folder, "HEAD.lock"), lock])
      if ((statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Infinity) < begunAt + WAIT.mostMs) rmSync(path);
  if ((await currentBranch(quiet)) === ref && (await commitOf(quiet, ref)) === tip)
    await putBack(quiet, { ref, tip, commit }, scratches);
  rmSync(note);
  rmSync(pipe, { force: true });
  attempt(() => rmdirSync(dirname(pipe)));
}

/** Only files that are missing, or just as the move writes them, so that nothing of the user's is lost. */
async function putBack(git: Git, move: Move, scratches: string): Promise<void> {
  const changes = await changesOf(git, move);
  const enter = (into: Git, some: typeof changes): Promise<unknown> =>
    into.run(["update-index", "--replace", "-z", "--index-info"], { input: bytesOf(some.map(({ entry }) => entry)) });
  const others = await Scratch.during(scratches, async ({ folder }) => {
    const aside = git.with({ GIT_INDEX_FILE: join(folder, "index") });
    await enter(aside, changes);
    await aside.try(["update-index", "-q", "--refresh"], SLOW);
    return new Set(await aside.fields(["diff-files", "--name-only", "--diff-filter=d", "-z"], "latin1"));
  });
  const stagedAgainst = (commit: string): Promise<string[]> =>
    git.fields(["diff-index", "--cached", "--name-only", "--no-renames", "-z", commit], "latin1");
  const notOld = new Set(await stagedAgainst(move.tip));
  for (const path of await stagedAgainst(move.commit)) if (notOld.has(path)) others.add(path);
  const isGone = (path: string): boolean => statIn(git, path)?.isDirectory() ?? true;
  const ours = changes.filter(({ path, how }) => !others.has(path) && (how !== "D" || isGone(path)));
  if (ours.length === 0) return;
  await enter(git, ours);
  const restore = ["restore", "--quiet", `--source=${move.tip}`, "--staged", "--worktree", "--no-recurse-submodules"];
  await git.run([...restore, "--pathspec-from-file=-", "--pathspec-file-nul"], {
    ...SLOW,
    input: bytesOf(ours.map(({ path }) => `:(literal)${path}\0`)),
  });
}
