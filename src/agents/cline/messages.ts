// Cline keeps a conversation in sessions/ID/: ID.json says how it stands, and ID.messages.json is written whole each time.

import type { ToolCall } from "../../model/screen/request.ts";
import { callOf } from "../calls.ts";
import { field, listAt, textAt } from "../json.ts";
import { partsText } from "../transcripts.ts";

export const MESSAGES = ".messages.json";

export const manifestOf = (sessions: string, id: string): string => `${sessions}/${id}/${id}.json`;
export const messagesOf = (sessions: string, id: string): string => `${sessions}/${id}/${id}${MESSAGES}`;

export const partsOf = (message: unknown, type: string): unknown[] =>
  listAt(message, "content").filter((part) => field(part, "type") === type);

/** `system`: it was added for the model. `error`: a turn failed. */
export const roleOf = (message: unknown): string | null =>
  textAt(message, "metadata", "displayRole") ?? textAt(message, "role");

/** Without the tags that it puts round a prompt. */
export const textOf = (message: unknown): string =>
  partsText(field(message, "content"))
    .replace(/^<user_input\b[^>]*>(.*)<\/user_input>/s, "$1")
    .replace(/^<mode_notice>.*?<\/mode_notice>\s*/s, "");

/** Its shell takes a list of commands, and they are shown as the lines of one. */
export function callIn(part: unknown): ToolCall {
  const [name, input] = [textAt(part, "name"), field(part, "input")];
  const call = callOf(name, input);
  const { commands, ...others } = call.input;
  if (name !== "run_commands" || commands === undefined) return call;
  const lines = [commands].flat().map((one) => (typeof one === "string" ? one : JSON.stringify(one)));
  return { ...call, command: lines.join("\n"), input: others };
}
