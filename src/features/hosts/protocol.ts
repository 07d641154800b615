import * as z from "zod/mini";
import { strictObject as object, optional } from "zod/mini";
import { env, flag, none, text, word } from "../../protocol/fields.ts";

const host = { host: word };
const side = z.int().check(z.gte(1), z.lte(10_000));
const size = object({ columns: side, rows: side });

export const HOST_PARAMS = {
  /** One of `destination` and `command`. Of `env`, only what a transport needs is kept, and it stays on this machine. */
  "radar.host.add": object({
    name: text,
    destination: optional(word),
    command: optional(z.array(text).check(z.minLength(1), z.maxLength(256))),
    radar: optional(word),
    env: optional(env),
    no_wait: flag,
  }),
  "radar.host.list": none,
  "radar.host.remove": object(host),
  "radar.host.reconnect": object({ ...host, env: optional(env) }),
  /** Any request, made of that host's daemon under this request's id. */
  "radar.host.call": object({ ...host, method: word, params: z.record(z.string(), z.unknown()) }),

  /** Runs `radar` there with `args`, or shows the agent `view`. A connection has one run, which ends with it. */
  "radar.host.run": object({
    ...host,
    args: optional(z.array(text).check(z.maxLength(4096))),
    view: optional(word),
    terminal: optional(size),
    true_colour: flag,
  }),
  /** Several may be outstanding. They are answered in order. */
  "radar.host.read": object(host),
  "radar.host.write": object({ ...host, data: optional(z.base64()), end: flag, terminal: optional(size) }),
};

export interface HostProblem {
  code: string;
  message: string;
}

export interface Host {
  name: string;
  destination: string | null;
  command: string[] | null;
  /** `stale`: its rows are the last good ones. `unavailable`: it has never been reached. */
  status: "connecting" | "current" | "stale" | "unavailable";
  since: string;
  problem: HostProblem | null;
  /** `user@host`, its home folder and its Radar's version, as it last gave them. */
  identity: string | null;
  home: string | null;
  version: string | null;
  agents: number;
}

/** Bytes in base64, or how the run ended. */
export type RunOutput = { stream: "stdout" | "stderr"; data: string } | { status: number };

export interface HostResults {
  "radar.host.add": { host: Host };
  "radar.host.list": { hosts: Host[] };
  "radar.host.remove": { host: Host };
  "radar.host.reconnect": { host: Host };
  "radar.host.call": object;
  "radar.host.run": object;
  "radar.host.read": RunOutput;
  "radar.host.write": object;
}

export interface HostSections {
  hosts: Host[];
}
