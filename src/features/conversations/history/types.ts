import type { Role, Unread } from "../../../model/conversation.ts";
import type { Home } from "../api.ts";

export interface Match {
  role: Role | "title";
  /** The match, with the words around it. */
  text: string;
  at: string | null;
  /** A subagent of the conversation said it. */
  subagent?: true;
}

export interface PastConversation {
  /** The agent's own id for it. */
  id: string;
  kind: string;
  title: string | null;
  cwd: string | null;
  updated_at: string;
  /** The name of the agent that has it. */
  agent: string | null;
  /** Up to three. In a list there are none, or with `preview` the last prompt and answer. */
  matches: Match[];
}

/** Counts of transcripts. */
export interface Progress {
  done: number;
  total: number;
}

/** What could not be read: records by cause, and whole `transcripts`, with the first few `problems`. */
export type Unreadable = Record<Unread | "transcripts", number> & { problems: string[] };

export interface History {
  conversations: PastConversation[];
  /** There are more than the limit. */
  more: boolean;
  unread: Unreadable;
  /** Set if the answer comes from an index that is still being built. */
  indexing?: Progress;
}

export interface Question {
  homes: Home[];
  text?: string | undefined;
  /** In this directory, or below it. */
  cwd?: string | undefined;
  kind?: string | undefined;
  /** In epoch milliseconds. */
  since?: number | undefined;
  limit?: number | undefined;
  /** Longer matches. */
  preview?: boolean | undefined;
  /** Answer from the index as it is, since another process is building it. */
  asItIs?: boolean | undefined;
}

/** What the indexer tells the process that started it. */
export type IndexerReport =
  { progress: Progress } | { history: History } | { error: { code: string | undefined; message: string } };

export const SEARCH_LIMIT = 50;
/** The most conversations in one request or reply. */
export const MAX_LIMIT = 500;
