import { BY_URGENCY, NEEDS_YOU } from "../../model/state.ts";
import { SUPERVISION_MARKS, type Tally, tallyOf } from "../../model/supervision.ts";
import type { Rect } from "../../terminal/frame.ts";
import { joinLines, type Line, lineWidth, span } from "../../terminal/spans.ts";
import { memoize } from "../memoize.ts";
import type { Dashboard, Scene } from "../state.ts";
import { SEPARATOR } from "../widgets/shapes.ts";
import { fleetTitle } from "./tree.ts";

/** With no panel to carry the fleet's health, the header does. */
export function drawHeader(scene: Scene, { x, y, width }: Rect, withHealth: boolean): void {
  const { frame, state, theme } = scene;
  const scope = state.features.map((feature) => feature.scope?.(state)).find(Boolean) ?? "all";
  const { banner } = state.options;
  const identity =
    state.features.map((feature) => feature.identity?.(state)).find(Boolean) ?? state.options.identity ?? "local";
  const where = banner ? span(banner, theme.warning) : span(identity, theme.subtle);
  const parts = withHealth ? [fleetTitle(scene)] : [[span(scope, theme.muted)], [where]];
  const titled = (shown: Line[]): Line =>
    joinLines([[span("radar", theme.key)], ...shown], span(SEPARATOR, theme.subtle));

  // As room runs out, the counts lose their words, those of the states that need the user last.
  const counts = countStates(state.agents);
  const tally = (worded: (name: Tally) => boolean): Line => {
    const items = counts.map(([name, count]) => {
      const { mark, style } =
        name === "running" || name === "scheduled"
          ? { mark: SUPERVISION_MARKS[name], style: name === "running" ? theme.done : theme.muted }
          : theme.states[name];
      return [span(`${mark} ${count}${worded(name) ? ` ${name}` : ""}`, style)];
    });
    return joinLines(items, span("  "));
  };
  const [full, pressing, bare] = [tally(() => true), tally((name) => PRESSING.includes(name)), tally(() => false)];
  // Words that only say that nothing is narrowed go before any is cut.
  const telling = parts.filter(([first]) => first?.text !== "all" && first?.text !== "local");
  const left = titled(lineWidth(titled(parts)) + lineWidth(bare) + 4 <= width ? parts : telling);
  const fits = (line: Line): boolean => lineWidth(left) + lineWidth(line) + 4 <= width;
  const gauges = state.features.flatMap((feature) => feature.gauges?.(scene) ?? []);
  const beside = (counted: Line, gauge: Line | undefined): Line[] =>
    gauge ? [counted.length > 0 ? [...counted, span("    "), ...gauge] : gauge] : [];
  const withGauge = gauges.flatMap((gauge) => [...beside(full, gauge), ...beside(pressing, gauge)]);
  const right = [...withGauge, ...beside(bare, gauges.at(-1)), full, pressing].find(fits) ?? bare;

  const rightX = Math.max(x + 1, x + width - 1 - lineWidth(right));
  frame.write(x + 1, y, left, right.length > 0 ? rightX - x - 3 : width - 1);
  frame.write(rightX, y, right);
}

const PRESSING: readonly Tally[] = NEEDS_YOU;
const ORDER = new Set<Tally>([
  ...PRESSING,
  ...BY_URGENCY.flatMap((name): Tally[] =>
    name === "working" ? [name, "running"] : name === "idle" ? [name, "scheduled"] : [name],
  ),
]);

const countStates = memoize((agents: Dashboard["agents"]): [Tally, number][] => {
  const counts = new Map([...ORDER].map((name) => [name, 0]));
  for (const agent of agents.values()) {
    if (agent.vacant) continue;
    const name = tallyOf(agent);
    counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  return [...counts].filter(([, count]) => count > 0);
});
