// Whether a prompt may be typed now. Display goes by precedence; this needs every witness to agree.
import type { AgentRecord } from "./agent.ts";
import type { Refusal } from "./prompt.ts";
import type { ScreenReading } from "./screen/types.ts";
import { hasEnded } from "./state.ts";

/** `passing`: it clears by itself, so a new prompt queues rather than being refused. */
export interface Obstacle extends Refusal {
  passing: boolean;
}

export interface GateFacts {
  record: Pick<AgentRecord, "name" | "kind" | "state" | "reason" | "detail" | "stopped" | "observation">;
  /** Null if the pane could not be read, or the agent does not hold it. */
  reading: ScreenReading | null;
  /** Radar knows this kind's input box. */
  takesPrompts: boolean;
  inputOff?: boolean | undefined;
}

const holds = (reason: string, message: string): Obstacle => ({ reason, message, passing: true });
const bars = (reason: string, message: string): Obstacle => ({ reason, message, passing: false });

/** What makes any key unsafe: a dialog, or something other than the agent at the keyboard. */
export function hazard({ record, reading }: GateFacts): Obstacle | null {
  const { name, state, detail, observation } = record;
  if (hasEnded(state) || record.stopped) {
    return bars(state === "lost" ? state : "exited", `${name} is not running. Start it with "radar start ${name}".`);
  }
  const witnesses = [reading?.dialog ? reading : null, observation.status, observation.report, observation.verdict];
  const dialog = witnesses.find((witness) => witness?.activity === "blocked");
  if (dialog) {
    const reason = dialog.reason ?? "dialog";
    const message = `${name} is waiting on a dialog (${detail ?? reason}). Answer it with "radar agent answer ${name}" or "radar attach ${name}".`;
    return reason === "usage-limit" ? holds(reason, message) : bars(`blocked:${reason}`, message);
  }
  if (state === "unknown" || (!reading && state !== "starting")) {
    return bars("unknown", `Radar cannot tell what ${name} is doing. See "radar agent explain ${name}".`);
  }
  return null;
}

export function obstacle(facts: GateFacts, steer: boolean): Obstacle | null {
  const { record, reading } = facts;
  const { name, state, observation } = record;
  const unsafe = hazard(facts);
  if (unsafe) return unsafe;
  if (state === "starting") return holds(state, `${name} is still starting.`);
  if (!facts.takesPrompts) {
    return bars(
      "unsupported",
      `Radar cannot see the input box of ${record.kind}. Type into it with "radar pane send-text".`,
    );
  }
  if (facts.inputOff)
    return holds("input-off", `Input to the pane of ${name} is turned off. In tmux, select-pane -e turns it on.`);
  if (record.reason === "usage-limit") return holds("usage-limit", `${name} is at a usage limit: ${record.detail}`);
  if (record.reason === "account")
    return holds(
      "account",
      `${name} cannot use its account (${record.detail}). See to that, then run "radar agent dismiss ${name}".`,
    );
  const atWork = [observation.verdict, observation.status, observation.report, reading].some(
    (witness) => witness?.activity === "working",
  );
  if ((atWork || state === "settling") && !steer) return holds("working", `${name} is working.`);
  if (reading?.draft == null || reading.activity === null) return holds("no-input-box", `${name} shows no input box.`);
  if (reading.draft !== "")
    return holds("draft", `${name} has an unsent draft in its input box. Send or clear that first.`);
  return null;
}
