// What the kinds share in finding and reading a saved conversation.
import { join } from "node:path";
import { listFolder } from "../system/files.ts";
import { contentText, describeTool, field, listAt, textAt } from "./json.ts";
import type { TranscriptEntry } from "./kind.ts";

/** The last file by name that is `depth` folders down and whose name ends so, or passes that test. */
export function findFile(folder: string, depth: number, wanted: string | ((name: string) => boolean)): string | null {
  const isWanted = typeof wanted === "string" ? (name: string) => name.endsWith(wanted) : wanted;
  for (const name of listFolder(folder).sort().reverse()) {
    const path = join(folder, name);
    const found = depth > 0 ? findFile(path, depth - 1, wanted) : isWanted(name) ? path : null;
    if (found) return found;
  }
  return null;
}

/** What is left of a text however a screen wraps and decorates it. */
export const lettersOnly = (text: string): string => text.replace(/[^\p{L}\p{N}]/gu, "");

export function toolCall(name: string | null, input: unknown): TranscriptEntry {
  return { role: "tool_call", text: describeTool(name, input) ?? "" };
}

/** A message whose content is text, or a list of texts, tool calls and their results. */
export function messageEntries(message: unknown): TranscriptEntry[] {
  const given = textAt(message, "role");
  const role = given === "toolResult" ? "tool_result" : given;
  if (role !== "user" && role !== "assistant" && role !== "tool_result") return [];
  const tools = listAt(message, "content").flatMap((part): TranscriptEntry[] => {
    const type = textAt(part, "type");
    if (type === "tool_result") return [{ role: type, text: contentText(field(part, "content")) }];
    const input = field(part, "input") ?? field(part, "arguments");
    return type === "tool_use" || type === "toolCall" ? [toolCall(textAt(part, "name"), input)] : [];
  });
  return [{ role, text: contentText(field(message, "content")) }, ...tools];
}
