// Reading Herdr's panes. Every read asks for ANSI: for plain text, Herdr would scroll a full-screen agent to get more.
import { stripVTControlCharacters } from "node:util";
import type { PaneRef } from "../../model/agent.ts";
import { screenFromCapture } from "../../model/screen/styled.ts";
import type { Capture, ReadSource, Screens } from "../multiplexer.ts";
import type { HerdrInstance } from "./connection.ts";
import type { HerdrPane } from "./wire.ts";

/** The most that Herdr gives. */
const MAX_LINES = 1000;
const USUAL_LINES = 200;

async function rowsOf(herdr: HerdrInstance, pane: string, source: string, lines?: number): Promise<string[]> {
  const { read } = await herdr.ask("pane.read", { pane_id: pane, source, lines, format: "ansi", strip_ansi: false });
  return read.text.replace(/\r?\n$/, "").split(/\r?\n/);
}

/** The live screen. Herdr's `visible` is wherever its user has scrolled to, where an old dialog may show. */
async function liveRows(herdr: HerdrInstance, id: string): Promise<{ pane: HerdrPane; rows: string[] }> {
  const { pane } = await herdr.ask("pane.get", { pane_id: id });
  const { offset_from_bottom: scrolled = 0, viewport_rows: height = 0 } = pane.scroll ?? {};
  const rows = scrolled > 0 ? await rowsOf(herdr, id, "recent", height) : await rowsOf(herdr, id, "visible");
  while (rows.length < height) rows.push("");
  return { pane, rows };
}

export async function capture(herdr: HerdrInstance, id: string): Promise<Capture> {
  const { pane, rows } = await liveRows(herdr, id);
  const title = (pane.terminal_title ?? "").replace(/[\r\n]/g, " ");
  const body = rows.join("\n");
  return { raw: `${title}\n${body}`, screen: () => screenFromCapture(title, `${body}\n`) };
}

export async function readText(herdr: HerdrInstance, id: string, source: ReadSource, lines?: number): Promise<string> {
  // Blank rows below the cursor would count against a smaller number.
  const rows =
    source === "visible"
      ? (await liveRows(herdr, id)).rows
      : await rowsOf(herdr, id, source.replace("-", "_"), MAX_LINES);
  const plain = stripVTControlCharacters(rows.join("\n")).trimEnd().split("\n");
  const wanted = lines ?? (source === "visible" ? plain.length : USUAL_LINES);
  return plain
    .slice(-wanted)
    .map((row) => row.trimEnd())
    .join("\n");
}

export function herdrScreens(instanceOf: (pane: PaneRef) => HerdrInstance): Screens {
  return {
    async peek(pane) {
      const herdr = instanceOf(pane);
      const [{ rows }, { layout }] = await Promise.all([
        liveRows(herdr, pane.id),
        herdr.ask("pane.layout", { pane_id: pane.id }),
      ]);
      const columns = layout.panes.find(({ pane_id }) => pane_id === pane.id)?.rect.width ?? 0;
      return { text: rows.join("\n"), size: { columns, rows: rows.length } };
    },
    // Herdr does not say which screen a program is on, so none is ever paged with keys.
    async history(pane, lines) {
      return {
        text: lines > 0 ? await readText(instanceOf(pane), pane.id, "recent-unwrapped", lines) : "",
        alternate: false,
      };
    },
    // Sizes are Herdr's.
    async fit() {},
    async unfit() {},
  };
}
