// Servers that agents share outlive them, and Radar never ends one. So the rig ends its own.
import { readdirSync, readFileSync } from "node:fs";
import { vi } from "vitest";
import { recognise } from "../../src/agents/recognise.ts";
import { attempt } from "../../src/model/values.ts";

const wordsOf = (pid: string, file: string): string[] =>
  attempt(() => readFileSync(`/proc/${pid}/${file}`, "utf8").split("\0")) ?? [];

export function isSharedServer(pid: string): boolean {
  const agent = recognise(wordsOf(pid, "cmdline"));
  return !!agent?.kind.isSharedServer?.(agent.args);
}

/** The ids of those that run with this scratch HOME. */
export function sharedServers(home: string): number[] {
  const isOurs = (pid: string): boolean => isSharedServer(pid) && wordsOf(pid, "environ").includes(`HOME=${home}`);
  return readdirSync("/proc").flatMap((pid) => (/^\d+$/.test(pid) && isOurs(pid) ? Number(pid) : []));
}

export async function endSharedServers(home: string): Promise<void> {
  for (const pid of sharedServers(home)) attempt(() => process.kill(pid, "SIGKILL"));
  await vi.waitUntil(() => sharedServers(home).length === 0, 10_000);
}
