import * as z from "zod/mini";
import { optional } from "zod/mini";
import type { Failure } from "../../model/state.ts";
import type { Supervision } from "../../model/supervision.ts";
import { count, flag, named, text, word } from "../../protocol/fields.ts";
import { act, admin, read, returns } from "../../protocol/method.ts";
import { NAMES } from "../../protocol/names.ts";
import type { ExecutionOutcome, McpClass, Trigger, Values } from "./model/types.ts";

const harness = { harness: named };
/** By key of harness.toml, and `profiles` for its memberships. Null stands for a key that is absent. */
const values = z.record(word, z.nullable(z.union([text, z.number(), z.boolean(), z.array(text)])));
const oneHarness = returns<{ harness: Harness }>({ harness: NAMES });

// A harness is started, stopped and restarted as the agent of its name: `radar.agent.start` and the like.
export const HARNESS_METHODS = {
  "radar.harness.list": read(
    {},
    returns<{ harnesses: Harness[]; profiles: Profile[]; file: HarnessFile }>({
      harnesses: NAMES,
      profiles: { harnesses: true },
    }),
  ),
  /** `values`: its keys as the file has them, and `profiles`. `runs`: the oldest first. `logs`: their folder. */
  "radar.harness.get": read(
    harness,
    returns<{ harness: Harness; values: Values; runs: HarnessExecution[]; logs: string }>({ harness: NAMES }),
  ),
  /**
   * The last `lines`, or one page from `cursor` on, or else the first page.
   * Plain text. `more`: another page is ready at `cursor`.
   */
  "radar.harness.logs": read(
    { ...harness, lines: count(100_000), cursor: optional(word), follow: flag },
    returns<{ text: string; cursor: string; more: boolean }>(),
  ),
  "radar.harness.add": admin({ ...harness, set: values }, oneHarness),
  /** Refused if a key of `set` no longer has the value that `was` gives for it. */
  "radar.harness.edit": admin({ ...harness, set: values, was: values }, oneHarness),
  "radar.harness.remove": admin(harness, oneHarness),
  /** Null: no profile. `start` starts its stopped members. Nothing is ever stopped. */
  "radar.profile.use": act(
    { profile: z.nullable(word), start: flag },
    returns<{ profile: Profile | null; started: string[]; failed: { name: string; message: string }[] }>({
      profile: { harnesses: true },
      started: true,
      failed: NAMES,
    }),
  ),
};

export interface Harness {
  name: string;
  /** The id of the agent that it owns. Null only while its name cannot be an agent's. */
  agent: string | null;
  kind: string | null;
  description: string | null;
  state: Supervision;
  since: string;
  restarts: number;
  flapping: boolean;
  /** Set while it runs. */
  started_at: string | null;
  last_exit: { code: number | null; at: string } | null;
  next_action: { type: "restart" | "run"; at: string } | null;
  /** It has a prompt or a schedule, and is meant to end. */
  one_shot: boolean;
  schedule: string | null;
  /** Its command line, the start of its prompt, or the path of its prompt file. */
  summary: string;
  model: string | null;
  backend: string;
  profiles: string[];
  mcp_allow: McpClass[];
  harvest_trajectory: boolean;
  /** Its last run failed with no restart due, it gave up, or it was due and could not start. */
  failure: Failure | null;
  /** Why it cannot start. */
  problem: string | null;
  /** Keys that are unknown, or that its kind cannot honour. */
  warnings: string[];
  /** It runs as it was declared before the last edit, until its next start. */
  outdated: boolean;
}

export interface HarnessExecution {
  trigger: Trigger;
  outcome: ExecutionOutcome;
  started_at: string;
  ended_at: string;
  code: number | null;
  /** Why it never started. */
  problem: string | null;
  /** Firings in a row that were skipped share one record. */
  count: number;
}

export interface Profile {
  name: string;
  description: string | null;
  harnesses: string[];
  autostart: boolean;
  active: boolean;
  problem: string | null;
}

export interface HarnessFile {
  path: string;
  /** Why the file as saved is not in force, and the last good one is. */
  error: { line: number | null; message: string } | null;
  warnings: string[];
  /** What the key `harness` may be. */
  kinds: string[];
}

declare module "../../protocol/methods.ts" {
  interface Methods extends Readonly<typeof HARNESS_METHODS> {}
}

declare module "../../protocol/views.ts" {
  interface Agent {
    /** Set for the agent of a harness. */
    harness?:
      | (Pick<Harness, "name" | "one_shot" | "mcp_allow" | "harvest_trajectory"> & {
          /** Its schedule is armed. */
          scheduled?: boolean;
        })
      | null;
    /** Its harness's `failure`, or its Run's. */
    failure?: Failure | null;
  }
  interface Sections {
    harnesses: Harness[];
    profiles: Profile[];
    harness_file: HarnessFile;
  }
}

declare module "../../model/error-codes.ts" {
  interface ErrorCodes {
    harnesses: "bad_harness" | "bad_harness_file" | "bad_profile" | "cannot_edit" | "edit_conflict";
  }
}
