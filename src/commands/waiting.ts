import { codeOf } from "../model/errors.ts";
import { STATES, type State } from "../model/state.ts";
import { stateSentence } from "../model/words.ts";
import type { Results } from "../protocol/methods.ts";
import type { Wait } from "../protocol/views.ts";
import { sanitise } from "../terminal/text.ts";
import { type Context, integer, repeated } from "./command.ts";

export const UNTIL = repeated("STATE", "end the wait at this state (default: idle, done or blocked)", STATES);
export const TIMEOUT = integer("MS", "give up waiting after this many milliseconds");

interface WaitRequest {
  agent: string;
  until?: State[];
  delivery?: string;
  deadline: number | undefined;
}

export function deadlineAfter(timeoutMs: number | undefined): number | undefined {
  return timeoutMs === undefined ? undefined : Date.now() + timeoutMs;
}

/** No more than a timer can hold. */
export function timeLeft(deadline: number | undefined): number | undefined {
  return deadline === undefined ? undefined : Math.min(Math.max(0, deadline - Date.now()), 2 ** 31 - 1);
}

/** Outlasts the daemon: a wait goes on through a crash, an upgrade, and a stop that is followed by a start. */
export async function awaitAgent(
  { daemon, note }: Context,
  { deadline, ...params }: WaitRequest,
): Promise<Results["radar.agent.wait"]> {
  for (let told = false; ; told = true) {
    try {
      return await daemon.call("radar.agent.wait", () => ({ ...params, timeout_ms: timeLeft(deadline) }));
    } catch (error) {
      if (codeOf(error) !== "daemon_stopped") throw error;
      if (timeLeft(deadline) === 0)
        return {
          wait: { outcome: "no_signal", state: "unknown", reason: null, detail: "the daemon is stopped" },
          delivery: null,
        };
      if (!told) note("The daemon was stopped. Waiting for it to be started again.");
    }
  }
}

/** With no state asked for, a block or an error is not what the caller was hoping for. */
export function waitFailed({ outcome, state, reason }: Wait, until: readonly State[] | undefined): boolean {
  return outcome !== "reached" || (!until?.length && (state === "blocked" || reason === "error"));
}

export function waitText(name: string, wait: Wait): string {
  const lead = { reached: "", exited: "", timeout: "Timed out: ", no_signal: "No signal: " }[wait.outcome];
  return sanitise(`${lead}${stateSentence(name, wait)}${wait.detail ? ` (${wait.detail})` : ""}`);
}
