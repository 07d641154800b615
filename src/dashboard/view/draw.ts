import { Frame, inset, type Rect } from "../../terminal/frame.ts";
import { span } from "../../terminal/spans.ts";
import { layOut, type Strip } from "../layout.ts";
import type { Dashboard, Overlay } from "../state.ts";
import { drawHeader, drawHints } from "./bars.ts";
import { Clock } from "./clock.ts";
import { drawConfirmation, drawLaunchForm } from "./dialogs.ts";
import { drawFleet } from "./fleet.ts";
import { drawHelp } from "./help.ts";
import type { Drawing } from "./motion.ts";
import { drawOverview } from "./overview.ts";
import type { Scene } from "./scene.ts";
import { THEME } from "./theme.ts";

export function draw(state: Dashboard, now: number): Drawing {
  const scene: Scene = { frame: new Frame(state.size), state, theme: THEME, clock: new Clock(now), motions: [] };
  const layout = layOut(state);
  if (layout.header.height > 0) drawHeader(scene, layout.header);
  drawStrip(scene, layout.notices);
  drawFleet(scene, layout);
  if (layout.detailsPanel) drawOverview(scene, layout.detailsPanel);
  if (state.overlay) drawOverlay(scene, state.overlay, layout.body);
  drawStrip(scene, layout.message);
  if (layout.hints.height > 0) drawHints(scene, layout.hints);
  return { frame: scene.frame, motions: scene.motions, expiresAt: scene.clock.changesAt };
}

function drawStrip({ frame, theme }: Scene, { area, lines }: Strip): void {
  const styled = lines.map(({ tone, text }) => [span(text, theme.tones[tone])]);
  frame.writeLines(inset(area, 1, 0), styled);
}

function drawOverlay(scene: Scene, overlay: Overlay, over: Rect): void {
  if (overlay.kind === "confirm") drawConfirmation(scene, overlay, over);
  else if (overlay.kind === "launch") drawLaunchForm(scene, overlay, over);
  else drawHelp(scene, overlay, over);
}
