import { applyPush } from "../../client/fleet.ts";
import type { Loaded } from "../../config/load.ts";
import { stateSentence } from "../../model/words.ts";
import type { Attention, Push, Sections } from "../../protocol/views.ts";
import type { Input } from "../../terminal/input.ts";
import { notification } from "../../terminal/notify.ts";
import { onViewEnd, reportVisited } from "../attach.ts";
import { currentPage } from "../current-page.ts";
import { layOut } from "../layout.ts";
import { noticeChange } from "../overlays/consent.ts";
import { andThen, delay, showOutcome } from "../requests.ts";
import type { Dashboard, Step } from "../state.ts";
import { themeOf } from "../style/theme.ts";
import { withRows } from "../tree/rows.ts";
import { settleTree } from "../tree/selection.ts";
import { settingsOf } from "./initial.ts";
import { onInput } from "./input.ts";

export type Event =
  | Input
  | Push
  | { type: "disconnected"; cause: string }
  | { type: "configured"; loaded: Loaded }
  | { type: "background"; light: boolean }
  /** The result of an effect, or of any other I/O. */
  | { type: "apply"; change(state: Dashboard): Step };

// Warnings and errors stay until the next key, since the user may have looked away.
const INFO_LIFETIME_MS = 5000;

/** The next state, and what to do about it. Pure. */
export function update(before: Dashboard, event: Event, now: number): Step {
  const stepped = andThen(step({ ...before, now }, event), (state) => {
    const top = state.overlays.at(-1);
    return top?.kind.settle?.(withRows(state), top.data) ?? [state];
  });
  const settled = andThen(stepped, (state) => {
    const byUser = event.type === "key" || event.type === "mouse";
    let next = noticeChange(before, settleTree(before, reportVisited(state)), byUser);
    if (next.focus === "details" && !layOut(next).detailsPanel) next = { ...next, focus: "tree" };
    const { message } = next;
    if (message === before.message || message?.tone !== "info") return [next];
    const expire = (later: Dashboard): Step => [later.message === message ? { ...later, message: null } : later];
    return [next, delay(INFO_LIFETIME_MS, expire)];
  });
  return andThen(settled, (state) => (state.details.shown && currentPage(state)?.settle?.(state)) || [state]);
}

function step(state: Dashboard, event: Event): Step {
  switch (event.type) {
    case "key":
    case "paste":
    case "mouse":
      return onInput(state, event);
    case "snapshot":
      return onFleet(state, event);
    case "changes":
      return andThen(onFleet(state, event), (next) => onNotice(next, event.sections?.notice));
    case "attention":
      return onAttention(state, event);
    case "disconnected":
      return onDisconnected(state, event.cause);
    case "configured": {
      // A file that stops parsing leaves the last good settings in force.
      const { loaded } = event;
      const inForce = loaded.broken ? { ...loaded, config: state.config } : loaded;
      return [{ ...state, ...settingsOf(inForce, state.display), cleared: [] }];
    }
    case "background": {
      const display = { ...state.display, light: event.light };
      return [{ ...state, display, theme: themeOf(state.config, display) }];
    }
    case "apply":
      return event.change(state);
  }
}

function onFleet(state: Dashboard, push: Exclude<Push, Attention>): Step {
  const fleet = state.features.reduce((one, { addRows }) => addRows?.(one, state) ?? one, applyPush(state, push));
  const marked = new Set([...state.marked].filter((id) => fleet.agents.has(id)));
  const next: Dashboard = { ...state, ...fleet, source: { status: "current" }, marked };
  const { resume } = state.options;
  if (resume && state.source.status === "connecting") return onViewEnd(settleTree(state, next), resume);
  return state.source.status === "current"
    ? [next]
    : [next, { type: "log", level: "info", text: "the fleet is current" }];
}

function onDisconnected(state: Dashboard, cause: string): Step {
  const { source } = state;
  if ("cause" in source && source.cause === cause) return [state];
  const hadTree = source.status === "current" || source.status === "stale";
  return [
    { ...state, source: { status: hadTree ? "stale" : "unavailable", cause } },
    { type: "log", level: "warn", text: cause },
  ];
}

function onNotice(state: Dashboard, notice: Sections["notice"] | undefined): Step {
  if (!notice) return [state];
  const sequence = notification(notice.terminal, "Radar", notice.summary);
  const shown = showOutcome(state, { tone: "warning", text: notice.summary });
  return sequence ? [...shown, { type: "notify", sequence }] : shown;
}

function onAttention(state: Dashboard, { agent, terminal, summary }: Attention): Step {
  const body = summary ?? `${stateSentence(agent.name, agent)}${agent.detail ? ` (${agent.detail})` : ""}`;
  const sequence = notification(terminal ?? "none", "Radar", body);
  return sequence ? [state, { type: "notify", sequence }] : [state];
}
