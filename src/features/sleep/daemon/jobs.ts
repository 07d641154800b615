// Commands that an agent has left running. Most agents do not report them, so they are looked for among the processes.
import { basename } from "node:path";
import type { Services } from "../../../daemon/services.ts";
import type { AgentProcess } from "../../../model/agent.ts";
import type { ProcessInfo } from "../../../model/process.ts";
import { living } from "../../../system/processes/source.ts";

/** What it starts this soon, and before its first turn, is its own equipment, which it starts again when it wakes. */
const START_UP_MS = 30_000;
/** Equipment that agents start when they first need it. */
const SERVER = /(^|[^a-z])(mcp|lsp|lang(uage)?-?server|gopls|rust-analyzer|clangd|pyright|tsserver)([^a-z]|$)/i;

/** The name of each job's program. */
export function jobsOf({ launches, observer: { processes } }: Services, run: AgentProcess): string[] {
  const agent = [run.process, run.worker].flatMap((birth) => birth ?? []);
  const family = new Map<number, ProcessInfo>();
  for (const birth of launches.familyOf(run, agent)) {
    const info = living(processes, birth);
    if (info) family.set(birth.pid, info);
  }
  const worker = living(processes, run.worker ?? run.process);
  for (let own = worker; own; own = family.get(own.parent) ?? null) family.delete(own.birth.pid);
  for (const { pid } of agent) family.delete(pid);

  const upAt = Math.min(run.firstTurnAt ?? Number.POSITIVE_INFINITY, (worker?.startedAt ?? 0) + START_UP_MS);
  return [...family.values()]
    .filter(({ parent, startedAt }) => !family.has(parent) && startedAt >= upAt)
    .map(({ birth }) => processes.argv(birth.pid))
    .filter((argv) => argv.length > 0 && (argv.includes("-c") || !SERVER.test(argv.join(" "))))
    .map(([program = ""]) => basename(program));
}
