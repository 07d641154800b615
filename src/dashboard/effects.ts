// What an update asks of the world. `S` is the dashboard's state.
import type { Command } from "../commands/command.ts";
import type { RadarError } from "../model/errors.ts";
import type { Method, Params, Results } from "../protocol/methods.ts";
import type { Target, ViewEnd } from "../protocol/screens.ts";

export type StepOf<S> = [state: S, ...effects: EffectOf<S>[]];
type Next<S, T> = (state: S, value: T) => StepOf<S>;

export type LogLevel = "error" | "warn" | "info" | "debug";

export interface ViewRequest {
  target: Target;
  mode: "open" | "attach" | "focus";
  /** What hops go through. */
  order: string[];
}

export type EffectOf<S> =
  | {
      type: "ask";
      method: Method;
      params: object;
      id?: string | undefined;
      onDone: Next<S, never>;
      onFailed: Next<S, RadarError>;
    }
  | ({
      type: "view";
      /** Asked once it is ready, before it takes the terminal. */
      wanted(state: S): boolean;
      onShown(state: S): S;
      /** It is ending, by no key of the user's. */
      onCutOff(state: S): S;
      onDone: Next<S, ViewEnd | null>;
      onFailed: Next<S, RadarError>;
    } & ViewRequest)
  /** Lends the terminal to the user's editor, for some text or for a file. */
  | {
      type: "edit";
      what: { text: string } | { path: string; line?: number };
      onDone: Next<S, string>;
      onFailed: Next<S, RadarError>;
    }
  /** Runs `radar` itself. It is ended once `wanted` turns false. */
  | {
      type: "command";
      args: string[];
      onTerminal: boolean;
      wanted(state: S): boolean;
      onOutput: Next<S, { text: string; status: number | null }>;
    }
  | { type: "terminal"; argv: string[]; onFailed: Next<S, RadarError> }
  /** Input waits until they have loaded, so that none is lost or misread. */
  | { type: "commands"; onDone: Next<S, readonly Command[]> }
  /** The same for any other code. See `onDemand`. */
  | { type: "load"; load(): Promise<unknown>; onDone: Next<S, never>; onFailed: Next<S, RadarError> }
  | { type: "copy"; text: string; onDone: Next<S, void>; onFailed: Next<S, RadarError> }
  | { type: "projects"; onDone: Next<S, string[]> }
  | { type: "later"; afterMs: number; onDone: Next<S, undefined> }
  | { type: "notify"; sequence: string }
  | { type: "log"; level: LogLevel; text: string }
  | { type: "quit" | "suspend" | "reconnect" };

/** Something to keep asking the daemon for as long as it is on show. One request is in flight at a time. */
export interface WantOf<S, M extends Method = Method> {
  /** Wants with one key are one want. */
  key: string;
  method: M;
  params: object;
  /** The wait before the first request, and between an answer and the next. */
  afterMs: number;
  everyMs: number;
  /** More parameters, from the last answer. */
  follow?(last: Results[M]): Partial<Params<M>>;
  /** For an answer that is to outlive the want. */
  keep?(state: S, answer: Results[M]): S;
}
