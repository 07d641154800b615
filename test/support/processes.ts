import { readFileSync } from "node:fs";

/** Zombies count as gone. */
export function isAlive(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

export function residentKb(pid) {
  return Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]);
}

/** What Radar knows a launched agent's own commands by. */
export async function tokenOf(agent) {
  return /RADAR_RUN_ID=([^\0]+)/.exec(readFileSync(`/proc/${(await agent.get()).pid}/environ`, "utf8"))[1];
}
