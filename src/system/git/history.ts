// Moving commits to another parent, without a checkout.
import type { Git } from "./git.ts";
import { makeCommit } from "./repository.ts";
import { standIn, tryMerge } from "./scratch.ts";

/** Copies of the commits from `from` to `head`, on `onto`. Null if one of them is a merge, or conflicts. */
export async function replay(git: Git, from: string, head: string, onto: string): Promise<string | null> {
  const quiet = git.quiet();
  const lines = await quiet.text(["rev-list", "--reverse", "--topo-order", "--parents", head, `^${from}`, "--"]);
  let top = onto;
  for (const [commit, parent, ...others] of lines.split("\n").map((line) => line.split(" "))) {
    if (!commit || !parent || others.length > 0) return null;
    const { tree, conflicts } = await tryMerge(quiet, await standIn(quiet, `${top}^{tree}`, [parent]), commit);
    if (conflicts.length > 0) return null;
    const format = "--format=%an%x00%ae%x00%aI%x00%B";
    const [name, email, date, message = ""] = (
      await quiet.text(["log", "--no-show-signature", "-1", format, commit, "--"])
    ).split("\0");
    const author = { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: date };
    top = await makeCommit(git, tree, [top], message.trimEnd(), author);
  }
  return top;
}
