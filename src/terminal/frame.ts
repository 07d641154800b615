import { clipLine, type Line, UNSTYLED } from "./spans.ts";
import type { Style } from "./style.ts";
import { graphemes, graphemeWidth, isPlain, sanitise } from "./text.ts";

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export type Rect = Point & Size;

/** The glyph of a cell that the wide glyph to its left covers. */
export const COVERED = "";

export function inset({ x, y, width, height }: Rect, columns: number, rows: number): Rect {
  return {
    x: x + columns,
    y: y + rows,
    width: Math.max(0, width - 2 * columns),
    height: Math.max(0, height - 2 * rows),
  };
}

export function contains(rect: Rect, { x, y }: Point): boolean {
  return x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height;
}

/** One screenful of cells, row after row. Whatever is drawn outside it is dropped. */
export class Frame implements Size {
  readonly width: number;
  readonly height: number;
  readonly glyphs: string[];
  readonly styles: Style[];
  /** Where the cursor shows. Null hides it. */
  cursor: Point | null = null;

  constructor({ width, height }: Size) {
    this.width = width;
    this.height = height;
    this.glyphs = new Array<string>(width * height).fill(" ");
    this.styles = new Array<Style>(width * height).fill(UNSTYLED);
  }

  glyphAt({ x, y }: Point): string | undefined {
    return x >= 0 && x < this.width ? this.glyphs[y * this.width + x] : undefined;
  }

  /** Draws a line, clipped to `columns` and to the frame. */
  write(x: number, y: number, line: Line, columns = this.width): void {
    this.crop(x, y, clipLine(line, Math.min(columns, this.width - x)), columns);
  }

  /** Draws as much of a line as fits, with no sign of the rest. */
  crop(x: number, y: number, line: Line, columns: number): void {
    const end = x + columns;
    let at = x;
    for (const { text, style } of line) {
      if (isPlain(text)) {
        for (let index = 0; index < text.length && at < end; index++) this.put(at++, y, text.charAt(index), 1, style);
        continue;
      }
      // Sanitised again, since this is the last stop before the terminal.
      for (const grapheme of graphemes(sanitise(text))) {
        const width = graphemeWidth(grapheme);
        if (at + width > end) return;
        // After a dangling joiner, tmux would swallow the next cell's glyph.
        if (width > 0) this.put(at, y, grapheme.replace(/\u200d+$/, ""), width, style);
        at += width;
      }
    }
  }

  /** Draws lines from the top of `area`, as many as fit. */
  writeLines(area: Rect, lines: readonly Line[]): void {
    for (const [index, line] of lines.slice(0, area.height).entries()) {
      this.write(area.x, area.y + index, line, area.width);
    }
  }

  /** `glyph` must be one column wide. */
  fill(area: Rect, glyph = " ", style = UNSTYLED): void {
    for (let y = area.y; y < area.y + area.height; y++) {
      for (let x = area.x; x < area.x + area.width; x++) this.put(x, y, glyph, 1, style);
    }
  }

  /** Changes the style of what is already drawn. */
  restyle(area: Rect, change: (style: Style) => Style): void {
    for (let y = Math.max(0, area.y); y < Math.min(this.height, area.y + area.height); y++) {
      for (let x = Math.max(0, area.x); x < Math.min(this.width, area.x + area.width); x++) {
        const cell = y * this.width + x;
        this.styles[cell] = change(this.styles[cell] ?? UNSTYLED);
      }
    }
  }

  private put(x: number, y: number, glyph: string, width: number, style: Style): void {
    if (x < 0 || y < 0 || x + width > this.width || y >= this.height) return;
    const { glyphs, styles } = this;
    const first = y * this.width + x;
    // What is left of a wide glyph that is partly overdrawn becomes spaces.
    if (glyphs[first] === COVERED) {
      let start = first;
      while (glyphs[start] === COVERED) start--;
      glyphs.fill(" ", start, first);
    }
    for (let cell = first + width; glyphs[cell] === COVERED; cell++) glyphs[cell] = " ";
    for (let cell = first; cell < first + width; cell++) {
      glyphs[cell] = cell === first ? glyph : COVERED;
      styles[cell] = style;
    }
  }
}
