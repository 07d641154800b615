// Tool calls, in the form in which a dialog is completed from them.
import type { Signal } from "../model/observation/signals.ts";
import type { ToolCall } from "../model/screen/request.ts";
import { unlessTooDeep } from "./json.ts";

// Another tool can have an argument called `command` too.
const SHELL_TOOL = /^(?:bash|powershell|shell|shell_command|run_shell_command|run_commands|exec_command)$/i;

export function callOf(name: string | null, whole: unknown): ToolCall {
  const [tool, given] = [name ?? "a tool", unlessTooDeep(whole)];
  const input = (
    typeof given === "object" && given !== null ? given : given ? { input: given } : {}
  ) as ToolCall["input"];
  const key = SHELL_TOOL.test(tool) && ["command", "cmd"].find((one) => typeof input[one] === "string");
  if (!key) return { tool, command: null, input };
  const { [key]: command, ...others } = input;
  return { tool, command: String(command), input: others };
}

export function callBegan(id: string | null, call: ToolCall): Signal[] {
  return id === null ? [] : [{ type: "call", id, call }];
}

export function callEnded(id: string | null): Signal[] {
  return id === null ? [] : [{ type: "call", id, call: null }];
}
