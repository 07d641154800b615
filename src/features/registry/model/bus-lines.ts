// The lines of the background-task bus. It is one-way: a line that is wrong closes the connection.
import { isTable, parseJson } from "../../../model/values.ts";
import { sanitise } from "../../../terminal/text.ts";
import type { Task } from "./types.ts";

export type BusLine = { type: "hello"; session: string } | { type: "tasks"; tasks: Task[] } | { type: "other" };

export const MAX_BUS_LINE_BYTES = 1 << 20;
const MAX_TASKS = 1024;
const MAX_TEXT = 256;

const isWord = (value: unknown): value is string => typeof value === "string" && /^\P{Cc}{1,256}$/u.test(value);

function decodeTask(given: unknown): Task | null {
  if (!isTable(given) || !isWord(given.id) || !isWord(given.state)) return null;
  const task: Task = { id: given.id, state: given.state };
  for (const key of ["command", "cwd"] as const) {
    const text = given[key];
    if (typeof text === "string") task[key] = [...sanitise(text.slice(0, 16 * MAX_TEXT))].slice(0, MAX_TEXT).join("");
  }
  for (const key of ["pid", "started_at", "last_output_at", "output_bytes", "exit_code"] as const) {
    if (Number.isSafeInteger(given[key])) task[key] = given[key] as number;
  }
  return task;
}

/** Null for a line that is wrong, or that was too long. Unknown types and fields are passed over. */
export function decodeBusLine(line: Buffer | null): BusLine | null {
  if (line?.toString().trim() === "") return { type: "other" };
  const message = parseJson(String(line));
  if (!isTable(message) || typeof message.type !== "string") return null;
  if (message.type === "hello")
    return message.v === 1 && isWord(message.session) ? { type: "hello", session: message.session } : null;
  if (message.type !== "tasks") return { type: "other" };
  if (!Array.isArray(message.tasks) || message.tasks.length > MAX_TASKS) return null;
  const tasks = message.tasks.map(decodeTask);
  return tasks.every((task) => task !== null) ? { type: "tasks", tasks } : null;
}
