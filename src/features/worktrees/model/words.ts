// How a checkout's facts are put to the user, and to an agent.

import { countWords, leftOutWords } from "../../../model/diff.ts";
import { listing, plural, quotable } from "../../../model/words.ts";
import type { Collision, Finish, FinishTrial, GitFacts, Merge, MergeTrial, ReviewComment } from "./types.ts";

/** `radar/api +12 -3`. */
export function branchWords(git: GitFacts): string {
  if (git.problem) return git.branch ?? "";
  if (git.merged) return `${git.branch ?? "detached"} merged into ${git.merged}`;
  return [git.branch ?? "detached", git.files ? countWords(git) : ""].filter(Boolean).join(" ");
}

function collisionWords({ agent, files, count, conflict, conflicts }: Collision, most = 2): string {
  if (conflict) return `conflicts with ${agent}: ${listing(conflicts, most)}`;
  return `overlaps ${agent}: ${listing(files, most, count)} (${conflict === null ? "not tried" : "merges cleanly"})`;
}

export interface GitWarning {
  text: string;
  /** Work will be stopped or lost unless someone acts. */
  severe: boolean;
}

/** The gravest first. */
export function gitWarnings(git: GitFacts & { shared_with?: readonly string[] }, most = 2): GitWarning[] {
  const { base_conflicts, collisions, shared_with = [] } = git;
  const warnings: [string | false, boolean][] = [
    [git.missing && "its worktree was deleted", true],
    [git.checks?.note ?? false, !!git.checks && (git.checks.alone === false || git.checks.fails_with.length > 0)],
    ...collisions.map((one): [string, boolean] => [collisionWords(one, most), one.conflict === true]),
    [base_conflicts.length > 0 && `conflicts with ${git.base}: ${listing(base_conflicts, most)}`, true],
    [
      shared_with.length > 0 &&
        `shares its checkout with ${shared_with.slice(0, most).join(", ")}${shared_with.length > most ? " and others" : ""}`,
      false,
    ],
  ];
  return warnings
    .flatMap(([text, severe]) => (text ? { text, severe } : []))
    .sort((a, b) => Number(b.severe) - Number(a.severe));
}

export const warningTexts = (git: GitFacts, most?: number): string[] => gitWarnings(git, most).map(({ text }) => text);

export function trialWords({ name, into, conflicts, in_the_way, files }: MergeTrial): string {
  if (conflicts.length > 0) return `${name} conflicts with ${into} in ${listing(conflicts, 50)}.`;
  if (in_the_way.length > 0) return `${name} would overwrite your uncommitted work in ${listing(in_the_way)}.`;
  return files === 0
    ? `${name} has nothing that ${into} lacks.`
    : `${name} merges cleanly into ${into}, changing ${plural(files, "file")}.`;
}

export function mergeWords({ name, into, how, commit, files, left_out }: Merge): string {
  if (how === "already") return `${name} has nothing that ${into} lacks. ${leftOutWords(left_out)}`.trim();
  return `Merged ${name} into ${into} (${how}, ${plural(files, "file")}): ${commit.slice(0, 12)}. ${leftOutWords(left_out)}`.trim();
}

/** A merge would commit something, or move the target. */
export const bringsWork = (trial: MergeTrial | null): boolean => !!trial && trial.files + trial.uncommitted > 0;

/** The steps of a finish that nothing refuses, a sentence each. */
export function finishStory({ merge, branch, branch_deleted, stops, forgets, kept, notes }: FinishTrial): string[] {
  const uncommitted = merge?.uncommitted ? ` (${merge.uncommitted} not yet committed)` : "";
  const others = forgets.filter((name) => name !== stops);
  return [
    merge && bringsWork(merge)
      ? `Merges ${plural(merge.files, "file")} into ${merge.into}${uncommitted}, without running checks.`
      : `Merges nothing: it has nothing that ${merge?.into ?? "its base"} lacks.`,
    leftOutWords(merge?.left_out ?? []),
    stops ? `Stops and forgets ${stops}.` : "",
    others.length > 0 ? `Forgets ${listing(others)}.` : "",
    `Deletes the worktree${branch_deleted ? ` and the branch ${branch}` : ""}.`,
    kept.length > 0 ? `Moves aside and keeps the ignored ${listing(kept, 3)}.` : "",
    ...notes,
  ].filter(Boolean);
}

export function finishWords({ name, merge, branch, branch_deleted }: Finish): string {
  const merged =
    merge && merge.how !== "already"
      ? `merged ${plural(merge.files, "file")} into ${merge.into} (${merge.how}, ${merge.commit.slice(0, 12)})`
      : "found nothing to merge";
  return `Finished ${name}: ${merged}, and removed its worktree${branch_deleted ? ` and ${branch}` : ""}.`;
}

const MAX_QUOTE = 300;

export function reviewPrompt(comments: readonly ReviewComment[]): string {
  const items = comments.map(({ path, line, side, quote, outdated, text }, index) => {
    const note = side === "old" ? " (a line that you removed)" : outdated ? " (the line has changed since)" : "";
    const place = line === undefined ? path : `${path}:${line}${note}`;
    return [`${index + 1}. ${place}`, ...(quote?.trim() ? [`> ${quote.slice(0, MAX_QUOTE)}`] : []), text].join("\n");
  });
  return quotable(
    [`A review of your changes has ${plural(comments.length, "comment")}. Address each one.`, ...items].join("\n\n"),
  );
}

const MAX_LISTED = 200;

export function conflictPrompt(into: string, conflicts: readonly string[], from?: string): string {
  // Merging would keep commits that are in neither the target nor the work.
  const how = from ? `run "git rebase --onto ${into} ${from}"` : `merge ${into} into your branch`;
  return quotable(
    [
      `Your work cannot be merged into ${into}, because these files conflict:`,
      ...conflicts.slice(0, MAX_LISTED).map((path) => `- ${path}`),
      ...(conflicts.length > MAX_LISTED ? [`- and ${conflicts.length - MAX_LISTED} more`] : []),
      "",
      `Commit what you have, ${how}, resolve the conflicts so that both sides keep working, and commit the result. Do not change ${into} itself.`,
    ].join("\n"),
  );
}
