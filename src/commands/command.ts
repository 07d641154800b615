import type { Daemon } from "../client/daemon.ts";
import type { Origin } from "../features/orchestration/protocol.ts";
import { RadarError } from "../model/errors.ts";
import type { ViewEnd } from "../protocol/screens.ts";

/** One input of a command. On the command line its key, in kebab case, names the flag. */
export interface Input<T = unknown> {
  form: "argument" | "rest" | "flag" | "option" | "integer" | "repeated";
  /** What stands for its value in help. */
  label: string;
  summary: string;
  required?: boolean;
  choices?: readonly string[];
  /** A one-letter form of its flag. */
  short?: string;
  /** Only carries the type. */
  value?: T;
}

export const argument = (label: string, summary: string): Input<string> => ({
  form: "argument",
  label,
  summary,
  required: true,
});
export const optionalArgument = (label: string, summary: string): Input<string | undefined> => ({
  form: "argument",
  label,
  summary,
});
export const rest = (label: string, summary: string): Input<string[]> => ({ form: "rest", label, summary });
export const flag = (summary: string): Input<boolean | undefined> => ({ form: "flag", label: "", summary });
export const integer = (label: string, summary: string): Input<number | undefined> => ({
  form: "integer",
  label,
  summary,
});

export function option<const T extends string = string>(
  label: string,
  summary: string,
  choices?: readonly T[],
): Input<T | undefined> {
  return { form: "option", label, summary, choices };
}

export function repeated<const T extends string = string>(
  label: string,
  summary: string,
  choices?: readonly T[],
): Input<T[] | undefined> {
  return { form: "repeated", label, summary, choices };
}

export const AGENT = argument("NAME", "an agent's name or id");
export const REQUEST_ID = option("ID", "run at most once under this id, however often it is sent");

export interface Outcome {
  json: object;
  /** For a person. Any outside text in it has been sanitised. */
  text: string;
  failed?: boolean;
}

/** What a way in lends to a command. */
export interface Context {
  daemon: Daemon;
  /** Tells the user something beside the outcome. */
  note(message: string): void;
  /** Writes one item of a stream. Resolves when there is room for more. */
  emit(outcome: Outcome): Promise<void>;
  /** Fails unless a person is at a terminal. */
  needTerminal(): void;
  openDashboard(banner: string): Promise<void>;
  /** Shows what the user asked for while attached, and resolves once they have come back. */
  resumeView?(end: ViewEnd): Promise<void>;
  /** Who is calling a tool, if not this process's parent. */
  origin?: Origin;
}

type Values<I> = { [K in keyof I]: I[K] extends Input<infer T> ? T : never };

export interface Command<I = Record<string, Input>> {
  name: string;
  aliases?: readonly string[];
  summary: string;
  /** `destroy`: it can lose something, so a person at a terminal is asked first. */
  access: "read" | "act" | "destroy";
  input: I;
  /** Set if models are given it as a tool. */
  tool?: { name: string; description: string };
  /** The question for `destroy`. */
  confirm?(input: Values<I>): string;
  /** Null: a stream, or a screen, that has said all there is to say. */
  run(input: Values<I>, context: Context): Promise<Outcome | null>;
}

export function command<I extends Record<string, Input>>(definition: Command<I>): Command {
  return definition as unknown as Command;
}

export function usageError(message: string): RadarError {
  return new RadarError("usage", message);
}
