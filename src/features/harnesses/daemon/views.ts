// Harnesses as clients see them.

import { iso } from "../../../daemon/fleet/handles.ts";
import { shownState } from "../../../model/state.ts";
import type { Agent } from "../../../protocol/views.ts";
import { type Entry, isOneShot, type ProfileEntry, profilesOf } from "../model/entries.ts";
import { type Declared, GENERIC } from "../model/fields.ts";
import { type Job, supervisionOf } from "../model/machine.ts";
import type { McpClass } from "../model/types.ts";
import type { Harness, Profile } from "../protocol.ts";
import { ignoredKeys } from "./arguments.ts";
import type { Supervised } from "./supervised.ts";

const MAX_SUMMARY = 200;

function summaryOf({ harness = "", args = [], prompt, prompt_file }: Declared): string {
  const script = harness === GENERIC && args[0] === "-c" ? args.slice(1) : null;
  const command = (script ?? [harness === GENERIC ? "sh" : harness, ...args]).join(" ");
  const line = (prompt_file ?? prompt ?? command)
    .slice(0, 4 * MAX_SUMMARY)
    .replace(/\s+/g, " ")
    .trim();
  const shown = line.length > MAX_SUMMARY ? `${[...line].slice(0, MAX_SUMMARY - 1).join("")}…` : line;
  return prompt === undefined ? shown : `"${shown}"`;
}

/** An entry that is wrong, or gone, grants nothing. */
function grantsOf(entry: Entry | null): Pick<Harness, "mcp_allow" | "harvest_trajectory"> {
  if (!entry || entry.faults.length > 0) return { mcp_allow: [], harvest_trajectory: false };
  const { mcp_allow = ["read"], harvest_trajectory = false } = entry.declared;
  return { mcp_allow: mcp_allow as McpClass[], harvest_trajectory };
}

function nextAction({ retryAt, fireAt }: Job): Harness["next_action"] {
  if (retryAt !== null) return { type: "restart", at: iso(retryAt) };
  return fireAt === null ? null : { type: "run", at: iso(fireAt) };
}

export function harnessView(harness: Supervised, entry: Entry, profiles: readonly ProfileEntry[]): Harness {
  const { problem, record, outdated } = harness;
  const { name, job } = harness.stored;
  const { declared } = entry;
  const tmux = declared.backend === "tmux";
  return {
    name,
    agent: record?.id ?? null,
    kind: declared.harness ?? null,
    description: declared.description ?? null,
    state: supervisionOf(job, problem === null),
    since: iso(job.since),
    restarts: job.restarts,
    flapping: job.backoffMs > 0,
    started_at: job.startedAt === null ? null : iso(job.startedAt),
    last_exit: job.lastExit && { code: job.lastExit.code, at: iso(job.lastExit.at) },
    next_action: nextAction(job),
    one_shot: isOneShot(declared),
    schedule: declared.schedule ?? null,
    summary: summaryOf(declared),
    model: declared.model ?? null,
    backend: tmux ? `tmux:${declared.tmux_socket ?? "default"}` : "native",
    profiles: profilesOf(name, profiles),
    ...grantsOf(entry),
    failure: record?.failure ?? null,
    problem,
    warnings: [...entry.warnings, ...(entry.faults.length === 0 ? ignoredKeys(declared) : [])],
    outdated,
  };
}

export function harnessRow({ stored, entry, problem, recoverable, oneShot, record }: Supervised): Partial<Agent> {
  const { name, job, ranAs } = stored;
  return {
    supervision: entry && supervisionOf(job, problem === null),
    harness: { name, one_shot: oneShot, ...(job.fireAt !== null && { scheduled: true }), ...grantsOf(entry) },
    recoverable,
    failure: record?.failure ?? null,
    ...(ranAs === null && { exit: null }),
    // Its status is in `exit` and `last_exit` already.
    ...(record?.state === "exited" && ranAs !== null && { detail: null }),
    ...(record?.failure && shownState(record) === "failed" && { detail: record.failure.message }),
    ...(problem !== null && !record?.run && { detail: problem }),
  };
}

export function profileView(
  { name, description, harnesses, autostart, problem }: ProfileEntry,
  active: boolean,
): Profile {
  return { name, description, harnesses, autostart, active, problem };
}
