import * as z from "zod/mini";
import { strictObject as object, optional } from "zod/mini";
import { env, flag, size, text, word } from "../../protocol/fields.ts";
import { returns, withRemote } from "../../protocol/method.ts";

const host = { host: word };
const terminal = optional(object(size));
const oneHost = returns<{ host: Host }>();

const { read, admin } = withRemote("never");

export const HOST_METHODS = {
  /** One of `destination` and `command`. Of `env`, only what a transport needs is kept, and it stays on this machine. */
  "radar.host.add": admin(
    {
      name: text,
      destination: optional(word),
      command: optional(z.array(text).check(z.minLength(1), z.maxLength(256))),
      radar: optional(word),
      env: optional(env),
      no_wait: flag,
    },
    oneHost,
  ),
  "radar.host.list": read({}, returns<{ hosts: Host[] }>()),
  "radar.host.remove": admin(host, oneHost),
  "radar.host.reconnect": admin({ ...host, env: optional(env) }, oneHost),
  /** Any request, made of that host's daemon under this request's id. */
  "radar.host.call": admin({ ...host, method: word, params: z.record(z.string(), z.unknown()) }, returns<object>()),
  /** Runs `radar` there with `args`, or shows the agent `view`. A connection has one run, which ends with it. */
  "radar.host.run": admin(
    {
      ...host,
      args: optional(z.array(text).check(z.maxLength(4096))),
      view: optional(word),
      terminal,
      true_colour: flag,
    },
    returns<object>(),
  ),
  /** Several may be outstanding. They are answered in order. */
  "radar.host.read": admin(host, returns<RunOutput>()),
  "radar.host.write": admin({ ...host, data: optional(z.base64()), end: flag, terminal }, returns<object>()),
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
  /** Its Radar tells of less than this one asks. */
  older?: true;
}

/** Bytes in base64, or how the run ended. */
export type RunOutput = { stream: "stdout" | "stderr"; data: string } | { status: number };

declare module "../../protocol/methods.ts" {
  interface Methods extends Readonly<typeof HOST_METHODS> {}
}

declare module "../../protocol/views.ts" {
  interface Sections {
    hosts: Host[];
  }
}

declare module "../../model/error-codes.ts" {
  interface ErrorCodes {
    // biome-ignore format: a list of words
    hosts:
      | "host_cut" | "host_is_local" | "host_key_changed" | "host_key_unknown" | "host_silent"
      | "host_unavailable" | "host_unreachable" | "link_lost" | "login_refused" | "radar_mismatched"
      | "radar_missing" | "too_many_hosts" | "transport_failed" | "transport_missing";
  }
}
