// How facts are put to the user.
import type { Agent } from "../protocol/views.ts";

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** The state, with whatever tells more than the state alone: `blocked: permission`, `exited: status 1`. */
export function stateWords({ state, reason, exit }: Agent): string {
  if (reason) return `${state}: ${reason}`;
  if (state !== "exited" || !exit) return state;
  if (exit.signal) return `exited: signal ${exit.signal}`;
  return exit.code ? `exited: status ${exit.code}` : state;
}

export function withTilde(path: string, home: string): string {
  return home.length > 1 && (path === home || path.startsWith(`${home}/`)) ? `~${path.slice(home.length)}` : path;
}

export function withoutTilde(path: string, home: string): string {
  return path === "~" || path.startsWith("~/") ? home + path.slice(1) : path;
}
