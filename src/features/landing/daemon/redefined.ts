// Work may change the checks that judge it. This finds where it does, and undoes just that.
import { join } from "node:path";
import { type Redefinition, redefinedFiles } from "../../../system/checks/definitions/changes.ts";
import { treesOf } from "../../../system/checks/trees.ts";
import { changesBetween } from "../../../system/git/compare.ts";
import { Git } from "../../../system/git/git.ts";
import { Scratch, standIn } from "../../../system/git/scratch.ts";
import { PROJECT_FILE } from "../../worktrees/api.ts";
import type { Site, Subject } from "./checker.ts";

export async function redefinedBy({ record, tip, project }: Site, { tree }: Subject): Promise<Redefinition[]> {
  const git = Git.at(record.common).quiet();
  const files = await changesBetween(git, tip, tree);
  // What the set-up runs can rewrite a check as well.
  const commands = [...project.checks.map(({ run }) => run), ...(project.setup ? [project.setup] : [])];
  const found = (await redefinedFiles(commands, files, treesOf(git, tip, tree))).filter(
    ({ path }) => path !== PROJECT_FILE,
  );
  const isEdited = files.some(({ path, old_path }) => path === PROJECT_FILE || old_path === PROJECT_FILE);
  return isEdited ? [{ path: PROJECT_FILE, words: PROJECT_FILE }, ...found] : found;
}

/** The same commit, with these paths as the target has them. */
export function withoutEdits(
  { record, tip }: Site,
  { commit }: Subject,
  paths: readonly string[],
  scratches: string,
): Promise<Subject> {
  return Scratch.during(scratches, async ({ folder }) => {
    const git = Git.at(record.common)
      .quiet()
      .with({ GIT_INDEX_FILE: join(folder, "index") });
    const wanted = new Set(paths);
    const old = (await git.fields(["ls-tree", "-r", "-z", tip])).filter((entry) =>
      wanted.has(entry.slice(entry.indexOf("\t") + 1)),
    );
    const removals = paths.map((path) => `0 ${"0".repeat(tip.length)}\t${path}`);
    await git.run(["read-tree", commit]);
    await git.run(["update-index", "--replace", "-z", "--index-info"], { input: [...removals, ...old, ""].join("\0") });
    const tree = await git.text(["write-tree"]);
    return { commit: await standIn(git, tree, [commit]), tree };
  });
}
