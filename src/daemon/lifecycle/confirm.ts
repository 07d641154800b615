// A start has happened once the agent is seen to be up, in the conversation that it was given.
import { kindNamed } from "../../agents/kinds.ts";
import type { AgentRecord } from "../../model/agent.ts";
import { RadarError } from "../../model/errors.ts";
import type { Core } from "../core.ts";
import type { Launcher } from "./launcher.ts";

/** How long an agent that is up has to name its conversation, or to die of not finding it. */
const LAST_DOUBT_MS = 1000;
/** The same, when its command line does not show that it was asked for one. */
const ONLY_WITNESS_MS = 4000;

/** `dialog`: it asks something first. `elsewhere`: it is up, in another conversation. */
export type Arrival = "up" | "dialog" | "elsewhere";

/** Fails if the agent ends, or shows no sign of being ready. */
export async function arrivalOf(
  { fleet, observer }: Core,
  launcher: Launcher,
  record: AgentRecord,
  sessionId: string | null,
): Promise<Arrival> {
  const { name } = record;
  const tracker = observer.trackerOf(record);
  await launcher.ready(record);
  if (!tracker || !kindNamed(record.kind).input) return "up";
  const { run } = tracker;
  const wasAsked = (): boolean => {
    const birth = run.worker ?? run.process;
    return !!birth && observer.processes.argv(birth.pid).some((word) => !!sessionId && word.includes(sessionId));
  };
  if (sessionId && record.state !== "blocked") {
    const patience = AbortSignal.timeout(wasAsked() ? LAST_DOUBT_MS : ONLY_WITNESS_MS);
    await fleet.until(record, () => tracker.toldSession || record.run !== run, patience);
    await launcher.ready(record);
  }
  // Another start has taken over, and answers for itself.
  if (record.run !== run) return "up";
  if (record.state === "unknown")
    throw new RadarError(
      "not_ready",
      `${name} is running, but has shown no sign of being ready. "radar agent read ${name}" shows its screen.`,
    );
  if (!sessionId) return "up";
  if (tracker.toldSession) return record.session?.id === sessionId ? "up" : "elsewhere";
  return record.state === "blocked" ? "dialog" : wasAsked() ? "up" : "elsewhere";
}
