// A tool as a model sees it: a JSON Schema, and a call that always ends in text that it can act on.
import type { Connection } from "../../../client/connect.ts";
import { Daemon } from "../../../client/daemon.ts";
import type { Input } from "../../../commands/command.ts";
import { codeOf, messageOf, RadarError } from "../../../model/errors.ts";
import { suggestion } from "../../../model/names.ts";
import type { Origin } from "../protocol.ts";
import { snakeCase, TOOLS, type Tool } from "./tools.ts";

export interface ToolHost {
  origin: Origin;
  /** Finds the daemon: for a call, and `again` after a loss. */
  dial(again: boolean): Promise<Connection>;
}

export interface ToolCall {
  name: string;
  args: unknown;
  signal?: AbortSignal;
  /** Called every few seconds while it runs. */
  onProgress?: ((seconds: number, message: string) => void) | undefined;
}

export interface Schema {
  type: "object";
  properties: Record<string, object>;
  required: string[];
  [keyword: string]: unknown;
}

const PROGRESS_MS = 2000;

const isText = (value: unknown): boolean => typeof value === "string";
const TEXT = { schema: { type: "string" }, words: "a string", fits: isText };
const TEXTS = {
  schema: { type: "array", items: { type: "string" } },
  words: "an array of strings",
  fits: (value: unknown) => Array.isArray(value) && value.every(isText),
};
const FORMS: Record<Input["form"], { schema: object; words: string; fits(value: unknown): boolean }> = {
  argument: TEXT,
  option: TEXT,
  rest: TEXTS,
  repeated: TEXTS,
  flag: { schema: { type: "boolean" }, words: "true or false", fits: (value) => typeof value === "boolean" },
  integer: {
    schema: { type: "integer", minimum: 0 },
    words: "a whole number, 0 or more",
    fits: (value) => Number.isSafeInteger(value) && Number(value) >= 0,
  },
};

export function schemaOf({ input }: Tool): Schema {
  const inputs = Object.entries(input).map(([key, one]) => [snakeCase(key), one] as const);
  const properties = inputs.map(([key, { form, summary, choices }]) => [
    key,
    { ...FORMS[form].schema, description: summary, ...(choices && { enum: choices }) },
  ]);
  return {
    type: "object",
    properties: Object.fromEntries(properties),
    required: inputs.flatMap(([key, { required }]) => (required ? key : [])),
    additionalProperties: false,
  };
}

/** Null counts as absent: some models must give every argument. */
export function readArguments({ tool, input }: Tool, args: unknown): Record<string, unknown> {
  const names = Object.keys(input).map(snakeCase);
  const refuse = (why: string): RadarError =>
    new RadarError("bad_params", `${why} The arguments of ${tool.name} are: ${names.join(", ")}.`);
  if (typeof args !== "object" || args === null || Array.isArray(args))
    throw refuse("The arguments must be an object.");
  const stray = Object.keys(args).find((key) => !names.includes(key));
  if (stray !== undefined)
    throw refuse(`There is no argument ${JSON.stringify(stray.slice(0, 80))}.${suggestion(stray, names)}`);

  const values = Object.entries(input).map(([key, { form, required, choices, summary }]) => {
    const name = snakeCase(key);
    const given = (args as Record<string, unknown>)[name] ?? undefined;
    if (given === undefined && required) throw refuse(`${name} is missing (${summary}).`);
    if (given !== undefined && !FORMS[form].fits(given)) throw refuse(`${name} must be ${FORMS[form].words}.`);
    const value = choices && typeof given === "string" ? given.toLowerCase() : given;
    if (value !== undefined && choices && !choices.includes(String(value)))
      throw refuse(`${name} must be one of: ${choices.join(", ")}.`);
    return [key, value];
  });
  return Object.fromEntries(values);
}

function toolNamed(name: string): Tool {
  const found = TOOLS.find(({ tool }) => tool.name === name);
  if (found) return found;
  const names = TOOLS.map(({ tool }) => tool.name);
  throw new RadarError("unknown_tool", `There is no such tool. The tools are: ${names.join(", ")}.`);
}

export function daemonDown(): RadarError {
  return new RadarError(
    "daemon_stopped",
    'Radar\'s daemon is not running. Agents go on working without it. Ask the user to run "radar daemon start", then call this again.',
  );
}

/** Each call has a connection of its own, so that closing it is all that a cancellation takes. It never rejects. */
export async function callTool(
  { origin, dial }: ToolHost,
  { name, args, signal, onProgress }: ToolCall,
): Promise<{ text: string; failed: boolean }> {
  const daemon = new Daemon(dial);
  const close = (): void => daemon.close();
  // MCP's progress may only rise, and the time of day can be set back.
  const began = performance.now();
  const tell = (): void => {
    const seconds = Math.round((performance.now() - began) / 1000);
    onProgress?.(seconds, `${name} has been waiting for ${seconds} s`);
  };
  const timer = setInterval(tell, PROGRESS_MS).unref();
  signal?.addEventListener("abort", close);
  try {
    signal?.throwIfAborted();
    const tool = toolNamed(name);
    const unused = async (): Promise<void> => {};
    const context = {
      daemon,
      origin,
      sets: [],
      facts: [],
      note: unused,
      emit: unused,
      needTerminal: unused,
      openDashboard: unused,
    };
    return { text: (await tool.run(readArguments(tool, args ?? {}), context))?.text ?? "", failed: false };
  } catch (fault) {
    const cancelled = new RadarError("cancelled", "The call was cancelled. Work that it had started continues.");
    const cause = signal?.aborted ? cancelled : codeOf(fault) === "daemon_stopped" ? daemonDown() : fault;
    const error = { code: codeOf(cause) ?? "internal", message: messageOf(cause).replace(/^params\./, "") };
    return { text: JSON.stringify({ error }), failed: true };
  } finally {
    clearInterval(timer);
    signal?.removeEventListener("abort", close);
    close();
  }
}
