import type { Daemon } from "../client/daemon.ts";
import type { ActionIn } from "../config/keys/defaults.ts";
import { RadarError } from "../model/errors.ts";
import type { Method, Params, Results } from "../protocol/methods.ts";
import type { ViewEnd } from "../protocol/screens.ts";
import type { Agent, AgentDetails, Snapshot } from "../protocol/views.ts";
import type { Check } from "../setup/findings.ts";

/** One input of a command. On the command line its key, in kebab case, names the flag. */
export interface Input<T = unknown> {
  form: "argument" | "rest" | "flag" | "option" | "integer" | "repeated";
  /** What stands for its value in help. */
  label: string;
  summary: string;
  required?: boolean;
  choices?: readonly string[];
  /** What a shell offers for it, where other values are taken too. */
  completions?: readonly string[];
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

export interface CommandResult {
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
  emit(outcome: CommandResult): Promise<void>;
  /** Fails unless a person is at a terminal. */
  needTerminal(): void;
  /** `resume` shows what the user asked for while attached. It resolves once they have come back. */
  openDashboard(options: { banner?: string; resume?: ViewEnd }): Promise<void>;
  /** What the entry has loaded. */
  sets: readonly CommandSet[];
  facts: readonly AgentFacts[];
}

type Values<I> = { [K in keyof I]: I[K] extends Input<infer T> ? T : never };

export interface Command<I = Record<string, Input>> {
  name: string;
  aliases?: readonly string[];
  summary: string;
  /** What follows its name in the example of its help. A test runs each through the parser. */
  example?: string;
  /** `destroy`: it can lose something, so a person at a terminal is asked first. */
  access: "read" | "act" | "destroy";
  input: I;
  /** Whether it takes the whole terminal, or only uses one if a person is there. */
  terminal?: "needed" | "preferred";
  /** What the dashboard does better by itself, and the palette does in its place. */
  action?: ActionIn<"tree">;
  /** Set if models are given it as a tool. */
  tool?: { name: string; description: string };
  /** The question for `destroy`. */
  confirm?(input: Values<I>): string | false;
  /** Null: a stream, or a screen, that has said all there is to say. */
  run(input: Values<I>, context: Context): Promise<CommandResult | null>;
}

export type Completion = [word: string, about: string];

/** What a feature adds to the command line and the palette. `entries/commands.ts` lists them. */
export interface CommandSet {
  commands: readonly Command[];
  /** What the first word of a two-word command stands for. */
  groups?: Readonly<Record<string, string>>;
  /** What a shell offers for an input, by its key. `snapshot` is empty while no daemon runs. */
  complete?(input: string, snapshot: () => Promise<Partial<Snapshot>>): Promise<Completion[] | undefined>;
  /** Its lines of `radar doctor`. `live` is what a running daemon says. */
  checks?(live: Snapshot["sections"] | undefined): Promise<Check[]>;
}

export type SheetRow = [label: string, value: string | number | null | undefined];

/** What a feature says of an agent on the command line. `entries/facts.ts` lists them. */
export interface AgentFacts {
  /** Words at the end of its detail, in `ls` and `agent get`. */
  detail?(agent: Agent): (string | false | null | undefined)[];
  /** Rows of `agent get`. They follow the row labelled `after`, which by default is `id`. */
  rows?(agent: Agent & Partial<AgentDetails>): SheetRow[];
  after?: string;
}

export function command<I extends Record<string, Input>>(definition: Command<I>): Command {
  return definition as unknown as Command;
}

/** The `run` of a command that is one request, whose params are its input. */
export function request<M extends Method>(method: M, text: (result: Results[M]) => string = () => "") {
  return async (
    { requestId, ...params }: Record<string, unknown> & Params<M>,
    { daemon }: Context,
  ): Promise<CommandResult> => {
    const json = await daemon.call(method, params as Params<M>, requestId as string | undefined);
    return { json, text: text(json) };
  };
}

export function usageError(message: string): RadarError {
  return new RadarError("usage", message);
}
