// Reads an issue through gh. It runs here and not in the daemon, so that gh has the caller's login.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { usageError } from "../../../commands/command.ts";
import { codeOf, RadarError } from "../../../model/errors.ts";
import { isTable, parseJson } from "../../../model/values.ts";
import { oneLine, quotable } from "../../../model/words.ts";

const GH_MS = 30_000;

export interface Issue {
  number: number;
  url: string;
  text: string;
  isClosed: boolean;
}

/** The agent is to read no more than a person sees on the issue's page. */
const visible = (text: unknown): string =>
  quotable(String(text ?? ""))
    .split("<!--")
    .map((part, index) =>
      index === 0 ? part : part.includes("-->") ? part.slice(part.indexOf("-->") + 3) : `<!--${part}`,
    )
    .join("")
    .replace(/[\p{Bidi_Control}\u{e0000}-\u{e007f}]/gu, "")
    .trim();

export async function readIssue(given: string, cwd: string): Promise<Issue> {
  const [, digits] = /^(?:#|https:\/\/\S+\/issues\/)?([1-9]\d{0,8})$/.exec(given.trim()) ?? [];
  if (!digits)
    throw usageError(
      `--issue takes a number, such as 42, or an issue's address. It was given ${JSON.stringify(given.slice(0, 80))}.`,
    );
  const args = ["issue", "view", given.trim().replace(/^#/, ""), "--json", "number,title,body,url,state"];
  const { stdout } = await promisify(execFile)("gh", args, { cwd, timeout: GH_MS }).catch((error) => {
    if (codeOf(error) === "ENOENT")
      throw new RadarError("no_such_program", "Radar reads issues through gh, which is not on PATH. Install it.");
    const why = error.killed ? "It did not answer in 30 s." : oneLine(String(error.stderr ?? ""), 500);
    throw new RadarError("gh_failed", `gh could not read issue ${digits}, so nothing was added. ${why}`);
  });
  const issue = parseJson(stdout);
  if (!isTable(issue) || typeof issue.title !== "string")
    throw new RadarError(
      "gh_failed",
      `gh gave no title for issue ${digits}, so nothing was added. Try "gh issue view ${digits}".`,
    );
  return {
    number: Number(digits),
    url: oneLine(String(issue.url ?? `#${digits}`), 500),
    text: `${visible(issue.title)}\n\n${visible(issue.body)}`.trim(),
    isClosed: issue.state === "CLOSED",
  };
}
