// Whether a prompt may be typed now. Display goes by precedence; this needs every witness to agree.
import { type AgentRecord, holdOn } from "./agent.ts";
import { type Keymap, type Moment, usableKeys } from "./input.ts";
import type { Refusal } from "./prompt.ts";
import type { ScreenReading } from "./screen/types.ts";
import { hasEnded } from "./state.ts";

/** `passing`: it clears by itself, so a new prompt queues rather than being refused. */
export interface Obstacle extends Refusal {
  passing: boolean;
}

export interface GateFacts {
  record: Pick<
    AgentRecord,
    "name" | "kind" | "state" | "reason" | "detail" | "stopped" | "observation" | "sleep" | "holds"
  >;
  /** Null if the pane could not be read, or the agent does not hold it. */
  reading: ScreenReading | null;
  /** Radar knows this kind's input box. */
  takesPrompts: boolean;
  /** False for a kind that has no safe way into a running turn. */
  steers?: false | undefined;
  inputOff?: boolean | undefined;
  /** As last read. */
  keymap?: Keymap | undefined;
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

export function momentOf({ record, reading, keymap }: GateFacts, command: boolean): Moment {
  const { verdict, status, report, background } = record.observation;
  const witnesses = [verdict, status, report, reading];
  const working = witnesses.some((witness) => witness?.activity === "working") || record.state === "settling";
  const hasJobs = !!keymap?.backgroundWakes && Math.max(background, reading?.background ?? 0) > 0;
  const unsettled = witnesses.some((witness) => witness?.activity === "blocked" && witness.reason !== "usage-limit");
  return { working, command, mayAsk: working || unsettled || hasJobs || !!report?.subagents.length };
}

/** Why no key can send a prompt now without a risk of answering a dialog. */
function keyObstacle(facts: GateFacts, command: boolean): Obstacle | null {
  const { record, keymap } = facts;
  const moment = momentOf(facts, command);
  if (!keymap || usableKeys(keymap, moment).length > 0) return null;
  const { name, kind } = record;
  if (usableKeys(keymap, { working: false, mayAsk: false, command }).length === 0)
    return bars(
      "keymap",
      `${keymap.file} gives ${kind} no key to send a prompt that Radar can press. Bind Enter, or a key with Ctrl or Alt.`,
    );
  const risk = "so a dialog could open at any moment, and the key that sends this would answer it";
  return moment.working
    ? holds("working", `${name} is working, ${risk}. It will be sent when the turn ends.`)
    : holds(
        "background",
        `${name} has a background job or a subagent running, ${risk}. It will be sent when that ends.`,
      );
}

export function obstacle(facts: GateFacts, { steer = false, command = false } = {}): Obstacle | null {
  const { record, reading } = facts;
  const { name, state } = record;
  const hold = holdOn(record);
  if (record.sleep && !hold) return holds("waking", `${name} is waking. This will be sent when it is ready.`);
  const unsafe = record.sleep ? null : hazard(facts);
  if (unsafe) return unsafe;
  if (hold) return holds(hold.reason, hold.message);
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
  if (reading?.willResume)
    return holds("usage-limit", `${name} is about to continue by itself after a usage limit. This follows that turn.`);
  if (record.reason === "account")
    return holds(
      "account",
      `${name} cannot use its account (${record.detail}). Fix that, then run "radar agent dismiss ${name}".`,
    );
  const { working } = momentOf(facts, command);
  if (working && !steer) return holds("working", `${name} is working.`);
  if (working && facts.steers === false)
    return bars(
      "cannot-steer",
      `${name} is working, and ${record.kind} cannot be steered: the key that sends a prompt would answer any dialog that opened just then. Queue the prompt, or run "radar agent interrupt ${name}" first.`,
    );
  if (reading?.draft == null || reading.activity === null) return holds("no-input-box", `${name} shows no input box.`);
  if (reading.draft !== "")
    return holds("draft", `${name} has an unsent draft in its input box. Send or clear that first.`);
  return keyObstacle(facts, command);
}
