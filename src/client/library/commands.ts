// One function for each `radar.*` method, made from the protocol's own table so that the two cannot drift.

import { resolve } from "node:path";
import { safeParse } from "zod/mini";
import type { Declaration } from "../../protocol/method.ts";
import type { Method, Params, Results } from "../../protocol/methods.ts";
import { callerPlace, callerVariables } from "../caller.ts";

export interface CallOptions {
  /** The operation's id. A change sent again under the same id is answered, not repeated. */
  id?: string;
}

export type Call = <M extends Method>(method: M, params: Params<M>, options?: CallOptions) => Promise<Results[M]>;

/** A method's params, less what the library can fill in. */
export type Input<M extends Method> =
  Params<M> extends { cwd: string } ? Omit<Params<M>, "cwd"> & { cwd?: string } : Params<M>;

export type Command<M extends Method> =
  Record<string, never> extends Input<M>
    ? (params?: Input<M>, options?: CallOptions) => Promise<Results[M]>
    : (params: Input<M>, options?: CallOptions) => Promise<Results[M]>;

type CamelCase<S extends string> = S extends `${infer Head}_${infer Tail}`
  ? `${Head}${Capitalize<CamelCase<Tail>>}`
  : S;
type FirstWord<S extends string> = S extends `${infer Word}.${string}` ? Word : S;
type WordsAfter<Prefix extends string, M = Method> = M extends `${Prefix}.${infer Rest}` ? FirstWord<Rest> : never;

/** The method `radar.agent.send_keys` is the function `agent.sendKeys`. */
export type Commands<Prefix extends string = "radar"> = {
  [Word in WordsAfter<Prefix> as CamelCase<Word>]: `${Prefix}.${Word}` extends infer M extends Method
    ? Command<M>
    : Commands<`${Prefix}.${Word}`>;
};

type Given = { cwd?: string; env?: object; caller?: object };
type Shape = Declaration["params"]["shape"];

/** As on the command line, a request speaks for the caller's directory, environment and terminal. */
function withDefaults(shape: Shape, given: Given): Given {
  const params = { ...given };
  const needsDirectory = shape.cwd && !safeParse(shape.cwd, undefined).success;
  if (given.cwd !== undefined || needsDirectory) params.cwd = resolve(given.cwd ?? "");
  if (shape.env) params.env ??= callerVariables();
  if (shape.caller) params.caller ??= callerPlace();
  return params;
}

const camelCase = (word: string): string => word.replace(/_(.)/g, (_match, letter: string) => letter.toUpperCase());

export function commandsOver(call: Call, methods: Readonly<Record<string, Declaration>>): Commands {
  const commands: Record<string, unknown> = {};
  for (const [method, { params: schema }] of Object.entries(methods)) {
    const [family, ...path] = method.split(".").map(camelCase);
    if (family !== "radar") continue;
    let group = commands;
    for (const word of path.slice(0, -1)) {
      group[word] ??= {};
      group = group[word] as typeof group;
    }
    group[path.at(-1) as string] = async (given: Given = {}, options?: CallOptions): Promise<unknown> =>
      call(method as Method, withDefaults(schema.shape, given) as Params<Method>, options);
  }
  return commands as Commands;
}
