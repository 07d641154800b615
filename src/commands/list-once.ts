import { DRIVEN } from "../agents/summary.ts";
import { findDaemon } from "../client/connect.ts";
import { readDaemonRecord } from "../client/daemon-record.ts";
import { resolvePaths } from "../system/paths.ts";
import type { CommandResult, Context } from "./command.ts";
import { agentTable, statusLine } from "./format/agent.ts";

const NO_AGENTS = `No agents yet. Start one with "radar launch ${DRIVEN[0]}" (or ${DRIVEN.slice(1).join(", ")}).`;

export async function listOnce(
  format: "table" | "status" | undefined,
  { daemon, note, facts }: Pick<Context, "daemon" | "note" | "facts">,
): Promise<CommandResult> {
  if (format === "status") {
    // A status bar asks every few seconds. It neither replaces a daemon nor starts one that was stopped.
    const running = await findDaemon();
    if (running) daemon.use(running);
    else if (readDaemonRecord(resolvePaths()).stopped) return { json: { agents: [] }, text: "" };
  }
  const { agents, servers, sections } = await daemon.call("radar.snapshot", {});
  if (format === "status") return { json: { agents }, text: statusLine(agents) };
  for (const { name, status, problem } of servers)
    if (status === "unavailable") note(`The server ${name} cannot be read. ${problem}`);
  for (const { name, status, problem } of sections.hosts ?? [])
    if (status !== "current") note(`${name} is ${status}. ${problem?.message ?? ""}`.trim());
  return {
    json: { agents },
    get text() {
      return agents.length > 0 ? agentTable(agents, facts) : NO_AGENTS;
    },
  };
}
