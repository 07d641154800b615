// A conversation as Markdown.
import { joined } from "../../../model/words.ts";
import { sanitise, sanitiseLines } from "../../../terminal/text.ts";
import { type PagedEntry, resultsOf, timeWords, type UnreadCounts, unreadWords } from "../model/pages.ts";

export interface WholeConversation {
  id: string;
  kind: string;
  title: string | null;
  cwd: string | null;
  updated_at: string;
  agent: string | null;
  entries: PagedEntry[];
  unread: UnreadCounts;
}

/** Longer than any run of backticks in the text, so that the text cannot end it. */
const fenceFor = (text: string, least: number): string =>
  "`".repeat((text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length + 1), least));

function inlineCode(outside: string): string {
  const text = sanitise(outside);
  const [fence, gap] = [fenceFor(text, 1), text.includes("`") ? " " : ""];
  return fence + gap + text + gap + fence;
}

const textOf = ({ text, cut }: PagedEntry): string =>
  sanitiseLines(text).trimEnd() + (cut ? `\n… and ${cut} more characters` : "");

function callText(call: PagedEntry | null, result: PagedEntry | undefined, withResults: boolean): string {
  const subagent = result?.subagent && `subagent ${inlineCode(result.subagent)}`;
  const line = `- ${joined(call ? inlineCode(call.text) : "A tool's result", result?.failed && "failed", subagent)}`;
  const output = withResults && result ? textOf(result) : "";
  const fence = fenceFor(output, 3);
  return output ? `${line}\n\n${[fence, ...output.split("\n"), fence].map((row) => `  ${row}`).join("\n")}` : line;
}

export function conversationText(whole: WholeConversation, withResults: boolean): string {
  const { id, kind, title, cwd, updated_at, agent, entries, unread } = whole;
  const results = resultsOf(entries);
  const answered = new Set(results.values());
  const parts = [`# ${sanitise(title ?? id)}`, sanitise(joined(kind, agent, cwd, timeWords(updated_at), id))];
  let [speaker, inList] = ["", false];
  for (const entry of entries) {
    const { role, at } = entry;
    const isTool = role === "tool_call" || role === "tool_result";
    if (answered.has(entry)) continue;
    const now = role === "user" ? "Prompt" : role === "note" ? speaker : "Answer";
    if (now !== speaker || role === "user") parts.push(`## ${joined(now, at && timeWords(at))}`);
    if (isTool) {
      const text =
        role === "tool_call" ? callText(entry, results.get(entry), withResults) : callText(null, entry, withResults);
      parts.push(inList ? `${parts.pop()}\n${text}` : text);
    } else if (role === "note" || role === "error")
      parts.push(`${role === "error" ? "**Error:** " : ""}${textOf(entry)}`.replace(/^/gm, "> "));
    else parts.push(textOf(entry));
    [speaker, inList] = [now, isTool && !withResults];
  }
  const missed = unreadWords(unread);
  return [
    ...parts,
    ...(entries.length === 0 ? ["Nothing has been said in it."] : []),
    ...(missed ? ["---", missed] : []),
  ].join("\n\n");
}
