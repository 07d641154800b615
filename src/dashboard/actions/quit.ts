import { isAsking, offer } from "../overlays/confirm.ts";
import type { Dashboard, Step } from "../state.ts";

const TITLE = "Quit Radar?";

/** Asks first if something unsent would be lost. Told to quit again while it asks, it does. */
export function quit(state: Dashboard): Step {
  const act = (later: Dashboard): Step => [later, { type: "quit" }];
  const losses = [
    ...state.overlays.flatMap(({ kind, data }) => kind.unsent?.(state, data) ?? []),
    ...state.features.flatMap((feature) => feature.unsent?.(state) ?? []),
  ];
  if (losses.length === 0 || isAsking(state, TITLE)) return act(state);
  const story = "The agents keep running. What you have not sent will be lost.";
  return offer(state, { title: TITLE, verb: "Quit", story, losses: [...new Set(losses)], local: true, act });
}
