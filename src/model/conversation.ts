// A saved conversation, in words that all kinds share.

/** `note`: something that happened to the conversation, such as a compaction. `error`: a turn failed. */
export type Role = "user" | "assistant" | "tool_call" | "tool_result" | "note" | "error";

export const INTERRUPTED = "Interrupted.";

export interface Entry {
  role: Role;
  /** For a tool call, one summary such as `Bash: npm test`. */
  text: string;
  at: number | null;
  /** The id that a tool call and its result share. */
  call?: string | undefined;
  /** A result that says its tool failed. */
  failed?: boolean | undefined;
  /** The files that a call edits, as it names them. */
  edits?: string[] | undefined;
  /** On a result: the id of the subagent that its call started. */
  subagent?: string | undefined;
}

export interface Todo {
  text: string;
  status: "pending" | "active" | "done";
}

/** `chosen`: its user gave it, or may have. It outranks one that is known to be the model's. */
export interface Title {
  text: string;
  chosen: boolean;
}

/** Why a record could not be read. */
export type Unread = "damaged" | "too_long" | "unknown";

/** What one record says. */
export interface Said {
  entries: Entry[];
  title?: Title | undefined;
  /** The whole list, as it stands from here on. */
  todos?: Todo[] | undefined;
  unread?: Unread | undefined;
}

export interface Step extends Said {
  /** It grows along the conversation, and means nothing else. */
  position: number;
  /** Only when reading on: what was read from this position on is no longer part of the conversation. */
  rewoundTo?: number | undefined;
  /** As the agent wrote it. Undefined for one that was passed over. */
  record?: unknown;
}

/** How far a conversation has been read. It is plain JSON, and only its reader looks inside. */
export interface Cursor {
  position: number;
  /** Tells whether what lies before the position is still what was read. */
  mark: string;
  /** The latest entries, for agents that write one several times. */
  seen: string[];
  /** The position of the last step that had entries. */
  saidAt: number;
}

export const newCursor = (): Cursor => ({ position: 0, mark: "", seen: [], saidAt: -1 });

export interface Plan {
  done: number;
  total: number;
  current: string | null;
}

export function planOf(todos: readonly Todo[] | null | undefined): Plan | null {
  if (!todos?.length) return null;
  const current = todos.find(({ status }) => status === "active") ?? todos.find(({ status }) => status === "pending");
  return {
    done: todos.filter(({ status }) => status === "done").length,
    total: todos.length,
    current: current?.text ?? null,
  };
}

/** Stands for a record that was wanted, and is damaged or too long. */
export const UNREADABLE = Symbol("unreadable");
