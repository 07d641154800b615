// What one agent did over a time, and how that is read from the end of its conversation. The shapes are also JSON.

import { callOf } from "../../../agents/calls.ts";
import type { Entry, Step } from "../../../model/conversation.ts";
import type { Showable } from "../../../model/state.ts";
import { oneLine } from "../../../model/words.ts";
import type { UnreadCounts } from "./pages.ts";
import type { RecapItem } from "./recap-backlog.ts";
import type { Waited } from "./waits.ts";

export interface RecapTurn {
  /** Null if its prompt is no longer in the conversation. */
  asked: string | null;
  /** The start of the last that it said in the turn, as Markdown. */
  answered: string | null;
  at: string | null;
}

export interface RecapFailure {
  what: "turn" | "command" | "tool" | "check" | "agent";
  text: string;
  /** The end of its output. */
  detail: string | null;
  at: string | null;
}

export interface RecapFile {
  path: string;
  /** Null if the file is not text, or is not among the checkout's changes: it may have been committed. */
  added: number | null;
  removed: number | null;
}

export interface AgentRecap extends Showable {
  id: string;
  name: string;
  kind: string;
  title: string | null;
  cwd: string;
  /** Each list holds the latest, oldest first, and its count is of all. Null counts: no conversation was read. */
  turns: RecapTurn[];
  turn_count: number | null;
  /** Those that it edited, and in a worktree all that differ from the base. */
  files: RecapFile[];
  file_count: number;
  /** All the changes in its checkout, whoever made them and when. Null outside git. */
  checkout: { files: number; added: number; removed: number; base: string | null; own: boolean } | null;
  failures: RecapFailure[];
  failure_count: number;
  waited: Waited;
  unread: UnreadCounts;
  /** What could not be found out. */
  problems: string[];
}

export interface Recap {
  since: string;
  /** Those that need their user come first. */
  agents: AgentRecap[];
  /** Absent where no item of a backlog was worked on. */
  backlog?: RecapItem[];
  /** How many others did nothing in that time. */
  quiet: number;
  /** Hosts that could not be asked, and agents that did not fit. */
  problems: string[];
}

export const DEFAULT_SINCE = "24h";
export const MAX_LISTED = { turns: 20, failures: 20, files: 100 };
const MAX_EDITED = 10_000;
const MAX_WORDS = 400;
const OUTPUT_END = 2000;

const isoOf = (at: number | null): string | null => (at ? new Date(at).toISOString() : null);

/** Takes a conversation's steps, the newest first, as far back as a time and the prompt that was then being answered. */
export class RecapReader {
  /** Newest first. */
  readonly turns: RecapTurn[] = [];
  readonly failures: RecapFailure[] = [];
  readonly edited = new Set<string>();
  readonly unread: UnreadCounts = { damaged: 0, too_long: 0, unknown: 0 };
  turnCount = 0;
  failureCount = 0;
  /** The turn whose prompt has not been reached yet. */
  private open: RecapTurn | null = null;
  /** By call, the results that failed and whose calls have not been reached yet. */
  private readonly failed = new Map<string, Entry>();
  private isPast = false;

  /** `mask` hides secrets. */
  constructor(
    private readonly since: number,
    private readonly mask: (text: string) => string,
  ) {}

  /** Returns whether it wants another. */
  take({ entries, unread }: Pick<Step, "entries" | "unread">): boolean {
    if (unread && !this.isPast) this.unread[unread]++;
    for (const entry of entries.toReversed()) {
      // The entries of one step need not be in the order of their times.
      const isEarlier = entry.at === null ? this.isPast : entry.at < this.since;
      this.isPast = isEarlier;
      if (entry.role === "tool_call") this.onCall(entry, isEarlier);
      if (!isEarlier) this.onEntry(entry);
      if (entry.role === "user" && this.open) {
        Object.assign(this.open, { asked: this.shorten(entry.text), at: isoOf(entry.at) });
        this.open = null;
      }
    }
    return !this.isPast || this.open !== null;
  }

  /** What it takes from here on is of a conversation before this one. */
  turnToEarlier(): void {
    [this.open, this.isPast] = [null, false];
  }

  private onEntry(entry: Entry): void {
    const { role, text, at, call, failed } = entry;
    if (role === "note") return;
    if (!this.open) {
      this.open = { asked: null, answered: null, at: isoOf(at) };
      if (++this.turnCount <= MAX_LISTED.turns) this.turns.push(this.open);
    }
    if (role === "assistant") this.open.answered ??= this.opening(text);
    if (role === "error") this.fail({ what: "turn", text: this.shorten(text), detail: null, at: isoOf(at) });
    if (role === "tool_result" && failed && call) this.failed.set(call, { ...entry, text: text.slice(-OUTPUT_END) });
  }

  private onCall({ text, call = "", edits = [] }: Entry, isEarlier: boolean): void {
    const result = this.failed.get(call);
    if (!result) {
      for (const path of isEarlier ? [] : edits) if (this.edited.size < MAX_EDITED) this.edited.add(path);
      return;
    }
    this.failed.delete(call);
    const lastLines = this.mask(result.text).trim().split("\n").slice(-3).join("\n");
    const [tool = ""] = text.split(": ", 1);
    const { command } = callOf(tool, { command: text.slice(tool.length + 2) });
    this.fail({
      what: command ? "command" : "tool",
      text: this.shorten(command || text),
      detail: this.shorten(lastLines) || null,
      at: isoOf(result.at),
    });
  }

  private opening(answer: string): string {
    const text = this.mask(answer.trim().slice(0, 10 * MAX_WORDS));
    return text.length > MAX_WORDS ? `${text.slice(0, MAX_WORDS - 1).replace(/\p{Cs}$/u, "")}…` : text;
  }

  private shorten(text: string): string {
    return oneLine(this.mask(text.trimStart().slice(0, 10 * MAX_WORDS)), MAX_WORDS);
  }

  private fail(failure: RecapFailure): void {
    if (++this.failureCount <= MAX_LISTED.failures) this.failures.push(failure);
  }
}
