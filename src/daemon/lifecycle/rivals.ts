import type { AgentRecord } from "../../model/agent.ts";
import { RadarError } from "../../model/errors.ts";
import type { PaneInfo } from "../../mux/multiplexer.ts";
import type { Core } from "../core.ts";

/** Herdr resumes an agent by typing its command into a new shell, which first reads its start-up files. */
const SHELL_START_MS = 3000;
const POLL_MS = 250;

function openIn(holder: string, { name }: AgentRecord): RadarError {
  return new RadarError(
    "cannot_resume",
    `${holder} has the conversation of ${name} open. Stop it first, or use --fresh.`,
  );
}

export function checkNotOpen({ fleet }: Core, record: AgentRecord, sessionId: string | null): void {
  const twin =
    sessionId && fleet.all().find((other) => other !== record && other.run && other.session?.id === sessionId);
  if (twin) throw openIn(twin.name, record);
}

/**
 * A Herdr that has restarted resumes conversations by itself, without their flags. Where it has yet to, its empty pane is
 * closed. Where it has, this fails, or returns with the record running.
 */
export async function outlastRestore({ observer, clock }: Core, record: AgentRecord, sessionId: string): Promise<void> {
  const server = observer.servers.at(record.socket);
  if (server?.mux.backend !== "herdr") return;
  const holds = ({ conversation }: PaneInfo): boolean => !!conversation?.includes(sessionId);
  let holder: AgentRecord | undefined;
  for (const deadline = clock.monotonic() + SHELL_START_MS; clock.monotonic() < deadline; await clock.sleep(POLL_MS)) {
    await server.refresh();
    const { birth: serverBirth = "", panes } = server.inventory ?? {};
    const claims = [...(panes?.values() ?? [])].filter(holds);
    const waiting = claims.filter(({ dead, containment }) => dead && !containment?.owner);
    await server.mux.closePanes(waiting.map(({ id }) => ({ serverBirth, id })));
    const started = claims.filter(({ dead }) => !dead).map(({ id }) => id);
    // In the life in which Radar saw the agent end, Herdr is restoring nothing.
    if (started.length === 0 || record.end?.pane?.serverBirth === serverBirth) return;
    await server.look(started);
    if (record.run) return;
    holder = started.map((id) => observer.trackerIn(server, id)?.record).find((other) => other && !other.session);
  }
  if (holder) throw openIn(holder.name, record);
}
