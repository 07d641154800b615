// `radar init`. It needs no daemon.
import { appendFileSync, existsSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { CommandResult } from "../../../commands/command.ts";
import { plainLines } from "../../../commands/format/agent.ts";
import { RadarError } from "../../../model/errors.ts";
import { listFolder, readText } from "../../../system/files.ts";
import { Git } from "../../../system/git/git.ts";
import { findRepository } from "../../../system/git/repository.ts";
import { loadProject, PROJECT_FILE, parseProject } from "../../worktrees/api.ts";
import { checksText, proposalText, propose } from "../model/proposal.ts";

const MAX_READ_BYTES = 1 << 20;

export async function init(directory: string, print: boolean): Promise<CommandResult> {
  if (!existsSync(directory)) throw new RadarError("not_found", `There is no folder ${directory}.`);
  const { root, bare } = await findRepository(Git.at(directory));
  if (bare) throw new RadarError("not_a_repository", `${root} has no checkout. Run this in one.`);
  const read = (name: string): string | null => {
    const stat = statSync(join(root, name), { throwIfNoEntry: false });
    // Of a lock file, which may be large, it matters only that it is there.
    return stat?.isFile() ? (stat.size > MAX_READ_BYTES ? "" : readText(join(root, name))) : null;
  };
  const input = listFolder(root)
    .map((name) => `./${name}\0`)
    .join("");
  const { stdout } = await Git.at(root).try(["check-ignore", "-z", "--stdin"], { input });
  const ignored = stdout
    .toString()
    .split("\0")
    .map((name) => name.slice(2));
  // A clean checkout has no ignored lock file.
  const proposal = propose((name) => (ignored.includes(name) ? null : read(name)), ignored);

  const file = join(root, PROJECT_FILE);
  const existing = print ? null : loadProject(root);
  if (existing && (existing.checks.length > 0 || proposal.checks.length === 0)) {
    const has = existing.checks.length > 0 ? "has checks already" : "is there already, and no check was found to add";
    throw new RadarError(
      "project_exists",
      `${file} ${has}, so it was left alone. "radar init --print" shows a proposal.`,
    );
  }
  const text = existing ? `\n${checksText(proposal)}` : proposalText(proposal);
  const { checks, setup } = parseProject((existing ? `${readText(file)}\n` : "") + text, file);
  if (existing) appendFileSync(file, (readText(file)?.endsWith("\n") ? "" : "\n") + text);
  else if (!print) writeFileSync(file, text, { flag: "wx" });

  const json = {
    project: { file, written: !print, setup, checks: checks.map(({ name, run }) => ({ name, run })), text },
  };
  if (print) return { json, text: plainLines(text.trimEnd()) };
  const first =
    checks.length > 0
      ? "Read it, and then:"
      : "No check was found, and nothing lands without one. Add a [[check]], and then:";
  const steps = [
    `git add ${PROJECT_FILE} && git commit -m "Add Radar's checks" ${PROJECT_FILE}`,
    "radar worktree trust",
  ];
  const lines = [
    `${existing ? "Added to" : "Wrote"} ${file}:`,
    "",
    text.trim(),
    "",
    first,
    ...steps.map((step) => `  ${step}`),
  ];
  return { json, text: plainLines(lines.join("\n")) };
}
