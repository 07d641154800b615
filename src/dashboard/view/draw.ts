import { keyFor } from "../../config/keys/keymap.ts";
import { Frame, inset, type Rect } from "../../terminal/frame.ts";
import { span } from "../../terminal/spans.ts";
import { inKeys } from "../advice.ts";
import { drawHints } from "../hints.ts";
import { type Layout, layOut, type Strip } from "../layout.ts";
import { type Dashboard, type Overlay, type Scene, selectedAgent } from "../state.ts";
import { Clock } from "../style/clock.ts";
import { dialogWidth, drawDialog, drawPanel, paragraph } from "../widgets/shapes.ts";
import { drawDetails } from "./details.ts";
import { drawHeader } from "./header.ts";
import { drawTree } from "./tree.ts";

const OFFLINE_ROWS = 8;

/** The scene's clock then says when time alone will call for a new drawing. */
export function draw(state: Dashboard, now: number): Scene {
  const { overlays, theme, size } = state;
  const scene: Scene = { frame: new Frame(size), state, theme, clock: new Clock(now), motions: [], mouseAreas: [] };
  const layout = layOut(state);
  const base = overlays.findLastIndex(({ kind }) => kind.covers);
  const whole = overlays[base]?.kind.covers === "screen";
  if (!whole) {
    if (layout.header.height > 0) drawHeader(scene, layout.header, layout.treePanel === null);
    drawStrip(scene, layout.notices);
  }
  if (base < 0) {
    drawTree(scene, layout);
    if (layout.detailsPanel) drawDetails(scene, layout.detailsPanel);
    if (layout.request) {
      drawPanel(scene, layout.request.area, false, `${selectedAgent(state)?.name} asks`);
      scene.frame.writeLines(inset(layout.request.area, 2, 1), layout.request.lines);
    }
  }
  const drawOverlay = ({ kind, data }: Overlay): void => {
    const screen = { x: 0, y: 0, ...size };
    // What lies beneath recedes, stands still and takes no clicks.
    if (!kind.covers) scene.frame.restyle(whole ? screen : layout.body, () => theme.subtle);
    scene.motions.length = 0;
    scene.mouseAreas.length = 0;
    scene.frame.cursor = null;
    kind.draw(scene, data, kind.covers === "screen" ? screen : layout.body);
  };
  if (overlays[base]) drawOverlay(overlays[base]);
  // Beneath the dialogs, so that it hides nothing that is being typed.
  if (state.source.status === "stale") drawOffline(scene, state.source.cause, layout);
  for (const dialog of overlays.slice(base + 1)) drawOverlay(dialog);
  if (!whole || base < overlays.length - 1) {
    if (whole) scene.frame.fill({ ...layout.footer.area, height: size.height });
    drawStrip(scene, layout.footer);
    if (layout.hints.height > 0) drawHints(scene, layout.hints);
  }
  return scene;
}

function drawStrip({ frame, theme }: Scene, { area, lines }: Strip): void {
  frame.writeLines(
    inset(area, 1, 0),
    lines.map(({ tone, text }) => [span(text, theme[tone])]),
  );
}

/** It takes no keys: the last good tree can still be read. */
function drawOffline(scene: Scene, cause: string, { body, detailsPanel }: Layout): void {
  const { state, theme } = scene;
  const over: Rect = detailsPanel ?? body;
  const height = Math.min(OFFLINE_ROWS, over.height >> 1);
  const width = dialogWidth(over, 56);
  const advice = `It reconnects by itself. ${keyFor(state.keymap, "reconnect")} starts the daemon.`;
  const lines = [
    ...paragraph("Your agents are fine: only this view has dropped.", width, 2),
    ...paragraph(inKeys(state.keymap, cause), width, 2, theme.warning),
    ...paragraph(advice, width, 2, theme.subtle),
  ];
  if (height >= 3)
    drawDialog(scene, { ...over, y: over.y + over.height - height, height }, { title: "Reconnecting…", width, lines });
}
