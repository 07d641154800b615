// Quota in the header, and the ways on from a usage limit.
import { actOn } from "../../../dashboard/act-on.ts";
import { openCommand } from "../../../dashboard/overlays/palette.ts";
import { ask, showError, showOutcome } from "../../../dashboard/requests.ts";
import type { Dashboard, DashboardFeature, InboxOffer, Step } from "../../../dashboard/state.ts";
import type { Clock } from "../../../dashboard/style/clock.ts";
import type { Agent } from "../../../protocol/views.ts";
import { continuationWords } from "../model/words.ts";
import { gauges } from "./header.ts";

const tell = (state: Dashboard, text: string): Step => showOutcome(state, { tone: "info", text });

/** It leaves the inbox until its state changes. */
function putAway(state: Dashboard, { id: agent }: Agent, text: string): Step {
  return [state, ask("radar.attention.snooze", { agent }, (later) => tell(later, text), showError)];
}

function continuing({ id: agent, name, continuation, dialog }: Agent): InboxOffer[] {
  if (dialog || continuation?.by === "agent") return [];
  if (continuation) {
    const onDone = (later: Dashboard): Step => tell(later, `${name} will not be continued.`);
    const run = (state: Dashboard): Step => [state, ask("radar.quota.cancel", { agent }, onDone, showError)];
    return [{ action: "continue", label: "Cancel the continuation", run }];
  }
  const run = (state: Dashboard): Step => [
    state,
    ask(
      "radar.quota.continue",
      { agent },
      (later, { agent: row }) =>
        row.continuation ? putAway(later, row, `${name} ${continuationWords(row.continuation, later.now)}.`) : [later],
      (later, error) =>
        error.code === "no_reset_time"
          ? openCommand(showError(later, error)[0], "agent continue", { agent: name })
          : showError(later, error),
    ),
  ];
  return [{ action: "continue", label: "Continue at the reset", run }];
}

export const QUOTA: DashboardFeature = {
  gauges,

  inboxOffers(_state, item) {
    const { name, reason, continuation } = item;
    if (reason !== "usage-limit") return [];
    const [label, outcome] = continuation
      ? [
          `Wait: it continues ${continuation.by === "agent" ? "by itself " : ""}at the reset`,
          "is waiting for the reset",
        ]
      : ["Wait, and send it nothing", "is left as it is"];
    return [
      { action: "wait", label, run: (state) => putAway(state, item, `${name} ${outcome}.`) },
      ...continuing(item),
      {
        action: "hand_off",
        label: "Hand off to another agent",
        run: (state) => actOn(state, item.id, "hand_off"),
      },
    ];
  },

  notes(_state, { continuation }) {
    if (!continuation) return [];
    const text = (clock: Clock): string => continuationWords(continuation, clock.nowBefore(continuation.at));
    return [{ ink: "info", text }];
  },
};
