// The checks that count for a branch: those committed on it, if the user has trusted that very file.
import { join } from "node:path";
import { RadarError } from "../../../model/errors.ts";
import { attempt } from "../../../model/values.ts";
import { Git } from "../../../system/git/git.ts";
import { commitOf, shortRef } from "../../../system/git/repository.ts";
import { shellQuote } from "../../../system/programs.ts";
import { loadProject, PROJECT_FILE, type Project, parseProject, type Worktrees } from "../../worktrees/api.ts";

const MAX_FILE_BYTES = 1 << 20;

/** `tip`: the branch's commit, if the caller has read it. */
export async function projectOn(
  { setup }: Worktrees,
  { common, root }: { common: string; root: string },
  ref: string,
  tip?: string,
): Promise<Project> {
  const git = Git.at(common).quiet();
  const branch = shortRef(ref);
  const commit = tip ?? (await commitOf(git, ref));
  if (!commit) throw new RadarError("no_target", `There is no local branch ${JSON.stringify(branch)}.`);
  const { status, stdout } = await git.try(["cat-file", "blob", `${commit}:${PROJECT_FILE}`], {
    maxBytes: MAX_FILE_BYTES,
  });
  const project = status === 0 ? parseProject(stdout.toString(), `${branch}:${PROJECT_FILE}`) : null;
  // A bare repository has no checkout to copy from.
  if (project?.checks.length && setup.trusts(common, project))
    return root === common ? { ...project, copy: [] } : project;

  const [file, own] = [join(root, PROJECT_FILE), attempt(() => loadProject(root))];
  const trust =
    root === common
      ? `radar worktree trust DIR, with a checkout of ${branch}`
      : `radar worktree trust ${shellQuote(root)}`;
  const thenTrust = own && setup.trusts(common, own) ? "." : `, and then run: ${trust}`;
  if (!project?.checks.length) {
    const way = own?.checks.length
      ? `Commit ${file} on ${branch}`
      : `Have "radar init" propose some, commit ${PROJECT_FILE} on ${branch}`;
    throw new RadarError(
      "no_checks",
      `No checks are committed on ${branch}, so nothing can land there. ${way}${thenTrust}`,
    );
  }
  const way =
    root === common || own?.digest === project.digest
      ? `Read it, and then run: ${trust}`
      : `${file} differs from it. Commit that on ${branch}, or restore it${thenTrust}`;
  throw new RadarError(
    "untrusted",
    `You have not trusted the ${PROJECT_FILE} on ${branch}, so its checks cannot run. ${way}`,
  );
}
