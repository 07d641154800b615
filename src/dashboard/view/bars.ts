// The first line of the screen and the last.
import { mostUrgent, needsYou, type State } from "../../model/state.ts";
import type { Rect } from "../../terminal/frame.ts";
import { joinLines, type Line, lineWidth, span } from "../../terminal/spans.ts";
import { type Binding, keyLabel } from "../keys.ts";
import { whyNot } from "../refusals.ts";
import type { Dashboard } from "../state.ts";
import { helpOverflow } from "./help.ts";
import type { Scene } from "./scene.ts";

export function drawHeader(scene: Scene, { x, y, width }: Rect): void {
  const { frame, state, theme } = scene;
  const parts = [[span("radar", theme.title)], health(scene)];
  if (state.banner) parts.push([span(state.banner, theme.tones.warning)]);
  const left = joinLines(parts, span(" · ", theme.subtle));

  // As room runs out, the counts lose their words, those of the states that need the user last.
  const counts = countStates(state);
  const tally = (worded: (state: State) => boolean): Line => {
    const items = counts.map(([name, count]) => {
      const { mark, style } = theme.states[name];
      return [span(`${mark} ${count}${worded(name) ? ` ${name}` : ""}`, style)];
    });
    return joinLines(items, span("  "));
  };
  const tersest = tally(() => false);
  const fits = (line: Line): boolean => lineWidth(left) + lineWidth(line) + 4 <= width;
  const right = [tally(() => true), tally(needsYou)].find(fits) ?? tersest;

  const rightX = Math.max(x + 1, x + width - 1 - lineWidth(right));
  frame.write(x + 1, y, left, right.length > 0 ? rightX - x - 3 : width - 1);
  frame.write(rightX, y, right);
}

function health({ state, theme }: Scene): Line {
  const { status } = state.source;
  if (status === "stale" || status === "unavailable") return [span(status.toUpperCase(), theme.tones.error)];
  const partial = state.servers.some((server) => server.status === "unavailable");
  return [partial ? span("PARTIAL", theme.tones.error) : span(status, theme.subtle)];
}

/** Most urgent first. */
function countStates({ agents }: Dashboard): [State, number][] {
  const counts = new Map<State, number>();
  for (const { state } of agents.values()) counts.set(state, (counts.get(state) ?? 0) + 1);
  return [...counts].sort(([a], [b]) => (mostUrgent([a, b]) === a ? -1 : 1));
}

// The way to every other key, and the way out.
const KEPT_LONGEST = ["help", "quit", "close"];

export function drawHints({ frame, state, theme }: Scene, { x, y, width }: Rect): void {
  const hinted = usableBindings(state).filter(({ hint, keys }) => hint && keys.length > 0);
  const line = (): Line =>
    joinLines(
      hinted.map(({ keys, hint }) => [span(keyLabel(keys[0] ?? ""), theme.key), span(` ${hint}`, theme.subtle)]),
      span("   "),
    );
  while (lineWidth(line()) > width - 2) {
    const spare = hinted.findLastIndex(({ action }) => !KEPT_LONGEST.includes(action));
    if (spare < 0) break;
    hinted.splice(spare, 1);
  }
  frame.write(x + 1, y, line());
}

function usableBindings(state: Dashboard): readonly Binding[] {
  if (state.overlay?.kind === "help" && helpOverflow(state) === 0)
    return state.keymap.help.filter(({ action }) => action === "close");
  if (state.overlay) return state.keymap[state.overlay.kind];
  return state.keymap[state.popup ? "switcher" : "tree"].filter(({ action }) => whyNot(state, action) === null);
}
