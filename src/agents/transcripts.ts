// What the kinds share in turning their records into entries.
import { readdirSync } from "node:fs";
import type { Entry, Role, Said, Title, Todo } from "../model/conversation.ts";
import { attempt } from "../model/values.ts";
import { describeTool, field, listAt, textAt } from "./json.ts";

/** `key`: the same for each time that an agent writes one entry. */
export type KeyedEntry = Entry & { key?: string };

export const NOTHING: Said = { entries: [] };
export const UNKNOWN: Said = { entries: [], unread: "unknown" };
export const COMPACTED = "The conversation was compacted.";

const SEEN_KEYS = 200;
const EDITING_TOOL = /^(?:edit|multiedit|notebookedit|write|write_file|replace)$/i;
const PATCHED_FILE = /^\*\*\* (?:Add File|Update File|Delete File|Move to): (.+)$/gm;
const STATUSES: Record<string, Todo["status"]> = { pending: "pending", in_progress: "active", completed: "done" };

/** The paths under a folder that may not exist, as far as `depth` folders down. */
export function pathsUnder(folder: string, depth: number): string[] {
  return (attempt(() => readdirSync(folder, { withFileTypes: true })) ?? []).flatMap((entry) => {
    // Not `join`, which normalises: a search lists thousands of these.
    const path = `${folder}/${entry.name}`;
    return entry.isFile() || entry.name.endsWith(".jsonl") ? path : depth > 0 ? pathsUnder(path, depth - 1) : [];
  });
}

/** A conversation's id becomes part of a path, and goes on a command line. */
export const isId = (id: string): boolean => /^\w[\w.:-]{0,255}$/.test(id);

/** What is left of a text however a screen wraps and decorates it. */
export const lettersOnly = (text: string): string => text.replace(/[^\p{L}\p{N}]/gu, "");

/** No entry for no text. */
export function said(role: Role, text: string | null, at: number | null, key?: string): KeyedEntry[] {
  return text?.trim() ? [{ role, text, at, ...(key && { key }) }] : [];
}

/** The text of content that is a string or a list of parts, with a word for each picture. */
export function partsText(content: unknown, isShown: (text: string) => boolean = () => true): string {
  const texts = typeof content === "string" ? [content] : listAt(content).map(partText);
  return texts.filter((text) => text !== "" && isShown(text)).join("\n");
}

function partText(part: unknown): string {
  const isImage = /image/.test(textAt(part, "type") ?? "") || field(part, "inlineData");
  return isImage ? "[image]" : field(part, "thought") ? "" : (textAt(part, "text") ?? "");
}

function editsOf(name: string, input: unknown): string[] {
  const patch = typeof input === "string" ? input : (textAt(input, "patchText") ?? textAt(input, "input"));
  if (/patch$/.test(name)) return [...(patch ?? "").matchAll(PATCHED_FILE)].map(([, path = ""]) => path);
  const keys = EDITING_TOOL.test(name) ? ["file_path", "filePath", "path", "notebook_path"] : [];
  return keys.flatMap((key) => textAt(input, key) ?? []);
}

export function toolCall(name: string | null, input: unknown, call: string | null, at: number | null): KeyedEntry {
  const tool = name ?? "a tool";
  const edits = editsOf(tool, input);
  const subject = edits.length > 0 ? { path: edits.join(", ") } : typeof input === "string" ? { cmd: input } : input;
  const text = describeTool(tool, subject) ?? tool;
  return { role: "tool_call", text, at, ...(call && { call }), ...(edits.length > 0 && { edits }) };
}

export function toolResult(
  text: string,
  call: string | null,
  at: number | null,
  { failed, subagent }: { failed?: unknown; subagent?: string | null | undefined } = {},
): KeyedEntry {
  return {
    role: "tool_result",
    text,
    at,
    ...(call && { call }),
    ...(!!failed && { failed: true }),
    ...(subagent && { subagent }),
  };
}

/** For a call or a result that its agent may write again. */
export const once = (entry: KeyedEntry): KeyedEntry =>
  entry.call ? { ...entry, key: `${entry.role} ${entry.call}` } : entry;

/** The entries whose keys are not in `seen`, to which it adds them. */
export function unseen(entries: readonly KeyedEntry[], seen: string[]): Entry[] {
  const fresh = entries.flatMap(({ key, ...entry }) => {
    if (key === undefined) return entry;
    return seen.includes(key) || !seen.push(key) ? [] : entry;
  });
  seen.splice(0, seen.length - Math.max(SEEN_KEYS, entries.length));
  return fresh;
}

export const titled = (text: string | null | undefined, chosen: boolean): Title | undefined =>
  text?.trim() ? { text, chosen } : undefined;

/** Cancelled items are left out. */
export function todosOf(items: readonly unknown[], textKey: string): Todo[] {
  return items.flatMap((item) => {
    const [text, given] = [textAt(item, textKey), textAt(item, "status") ?? ""];
    if (!text || /^(cancelled|deleted)$/.test(given)) return [];
    return { text, status: Object.hasOwn(STATUSES, given) ? (STATUSES[given] ?? "pending") : "pending" };
  });
}
