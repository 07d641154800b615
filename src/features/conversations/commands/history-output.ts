// `history list` and `history search`. The command reads the index itself: a process more would double its time.

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { type CommandResult, type Context, usageError } from "../../../commands/command.ts";
import { table } from "../../../commands/format/agent.ts";
import { messageOf } from "../../../model/errors.ts";
import { parseSince } from "../../../model/since.ts";
import { age, joined, oneLine, withoutTilde, withTilde } from "../../../model/words.ts";
import { resolvePaths } from "../../../system/paths.ts";
import { clip, pad, sanitise } from "../../../terminal/text.ts";
import type { Home } from "../api.ts";
import { answerAtOnce } from "../history/answer.ts";
import { type History, MAX_LIMIT, type PastConversation, type Question, SEARCH_LIMIT } from "../history/types.ts";
import { progressWords, speakerOf, unreadWords } from "../history/words.ts";
import { homesIn } from "../homes.ts";
import { splitAtMatches, termsOf } from "../model/search.ts";

type Input = Pick<Question, "cwd" | "kind" | "limit"> & { words?: string[]; since?: string | undefined };

type Caller = Pick<Context, "daemon" | "note">;

const NOTE_EVERY_MS = 5000;
const DIRECTORY_COLUMNS = 28;

async function withProgress(question: Question, note: Context["note"]): Promise<History> {
  const { askIndexer } = await import("../history/start-indexer.ts");
  const { stderr } = process;
  let notedAt = 0;
  try {
    return await askIndexer(question, (progress) => {
      if (!stderr.isTTY && Date.now() < notedAt + NOTE_EVERY_MS) return;
      notedAt = Date.now();
      if (stderr.isTTY) stderr.write(`\r${progressWords(progress)}\x1b[K`);
      else note(progressWords(progress));
    });
  } finally {
    if (stderr.isTTY && notedAt) stderr.write("\r\x1b[K");
  }
}

/** Null where no daemon has ever run, so that it knows nothing, and where it cannot be started. */
async function daemonHomes({ daemon, note }: Caller): Promise<Home[] | null> {
  try {
    return existsSync(resolvePaths().store) ? (await daemon.call("radar.history.homes", {})).homes : null;
  } catch (error) {
    note(`Without the daemon, no agent is named and no harness's secret is masked. ${messageOf(error)}`);
    return null;
  }
}

const ageOf = ({ updated_at }: PastConversation): string => age(Date.now() - Date.parse(updated_at));
const directoryOf = ({ cwd }: PastConversation): string | null => cwd && withTilde(cwd, homedir());

function listText(conversations: readonly PastConversation[]): string {
  const end = (path: string | null): string | null =>
    path && path.length > DIRECTORY_COLUMNS ? `…${path.slice(1 - DIRECTORY_COLUMNS)}` : path;
  const rows = conversations.map((one) => [one.id, one.kind, ageOf(one), one.agent, end(directoryOf(one)), one.title]);
  const heading = ["ID", "KIND", "AGE", "AGENT", "DIRECTORY", "TITLE"];
  // The table would leave a narrow terminal no room for the titles.
  const isNarrow = process.stdout.columns < 130;
  return isNarrow ? searchText(conversations, []) : table([heading, ...rows]);
}

function searchText(conversations: readonly PastConversation[], terms: readonly string[]): string {
  const { isTTY, columns } = process.stdout;
  const fitted = (line: string): string => (columns ? clip(sanitise(line), columns) : sanitise(line));
  const styled = (code: number, text: string): string =>
    isTTY && !process.env.NO_COLOR ? `\x1b[${code}m${text}\x1b[m` : text;
  const marked = (line: string): string =>
    splitAtMatches(line, terms).reduce((all, part, index) => all + (index % 2 ? styled(7, part) : part), "");
  const blocks = conversations.map((one) => [
    styled(1, fitted(one.title ?? "")),
    styled(
      2,
      fitted(`  ${joined(one.id, one.kind, `${ageOf(one)} ago`, one.agent && `agent ${one.agent}`, directoryOf(one))}`),
    ),
    ...one.matches
      .filter(({ role }) => role !== "title")
      .map((match) => marked(fitted(`  ${pad(`${speakerOf(match)}:`, 6)} ${oneLine(match.text, 1000)}`))),
  ]);
  return blocks.map((lines) => lines.join("\n")).join(terms.length > 0 ? "\n\n" : "\n");
}

export async function showHistory({ words, cwd, since, kind, limit }: Input, context: Caller): Promise<CommandResult> {
  const text = words?.join(" ");
  const terms = termsOf(text ?? "");
  if (words && terms.length === 0) throw usageError('Give a word to search for, or use "radar history list".');
  if (limit !== undefined && limit < 1) throw usageError("--limit must be 1 or more.");
  const filters = {
    ...{ text, kind, cwd: cwd === undefined ? undefined : resolve(withoutTilde(cwd, homedir())) },
    since: since === undefined ? undefined : parseSince(since, Date.now()),
    limit: limit ?? (words || process.stdout.isTTY ? SEARCH_LIMIT : undefined),
  };
  const others = await daemonHomes(context);
  const question = { ...filters, homes: homesIn([process.env], others ?? []) };
  const history = (await answerAtOnce(question)) ?? (await withProgress(question, context.note));
  const { conversations, more, unread } = history;
  for (let at = 0; others && at < conversations.length; at += MAX_LIMIT) {
    const some = conversations.slice(at, at + MAX_LIMIT).map((one) => ({ ...one }));
    const annotated = await context.daemon.call("radar.history.annotate", { conversations: some });
    conversations.splice(at, some.length, ...annotated.conversations);
  }
  const skipped = unreadWords(unread);
  if (skipped) context.note([skipped, ...unread.problems].join("\n  "));
  return {
    json: history,
    get text() {
      if (conversations.length === 0) return "No conversation was found.";
      const rest = more ? `\n\nThese are the first ${conversations.length}. --limit shows more.` : "";
      return (words ? searchText(conversations, terms) : listText(conversations)) + rest;
    },
  };
}
