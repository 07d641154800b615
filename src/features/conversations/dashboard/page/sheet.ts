// The rows of a view at its size. Only those that are walked over are laid out.
import { layOut } from "../../../../dashboard/layout.ts";
import { contentArea } from "../../../../dashboard/pages/geometry.ts";
import type { Dashboard } from "../../../../dashboard/state.ts";
import { inset, type Rect } from "../../../../terminal/frame.ts";
import type { MarkdownRow } from "../../../../terminal/markdown/render.ts";
import { compareSpots } from "../../model/pages.ts";
import { type Item, itemsOf, rowsOf } from "./items.ts";
import { type Place, type View, viewOf } from "./view.ts";

/** A row, by its item's index among those that are held now. */
export type At = readonly [item: number, row: number];

export const compareAts = (a: At, b: At): number => a[0] - b[0] || a[1] - b[1];

export class Sheet {
  readonly view: View;
  readonly items: readonly Item[];
  /** All of the page, and the part of it between its head and the line of a search. */
  readonly whole: Rect;
  readonly area: Rect;

  constructor(private readonly state: Dashboard) {
    const view = viewOf(state);
    const whole =
      (view.zoomed ? null : contentArea(state)) ?? inset(layOut(state).body, 2, state.options.popup ? 0 : 1);
    const height = Math.max(1, whole.height - (view.typing || view.search ? 2 : 1));
    [this.view, this.items, this.whole] = [view, itemsOf(view.entries), whole];
    this.area = { ...whole, y: whole.y + 1, height };
  }

  rows(index: number): readonly MarkdownRow[] {
    const item = this.items[index];
    return item ? rowsOf(item, this.area.width, this.state.theme, this.view.open.has(item.key)) : [];
  }

  /** An item's first row that is not blank. */
  startOf(index: number): At {
    return [index, this.items[index]?.spaced && this.rows(index).length > 1 ? 1 : 0];
  }

  get end(): At {
    const last = Math.max(0, this.items.length - 1);
    return [last, Math.max(0, this.rows(last).length - 1)];
  }

  /** It stops at the ends of what is held. */
  step(from: At, rows: number): At {
    let [item, row] = [from[0], from[1] + rows];
    while (row < 0 && item > 0) row += this.rows(--item).length;
    while (item < this.items.length - 1 && row >= this.rows(item).length) row -= this.rows(item++).length;
    return [item, Math.max(0, Math.min(row, this.rows(item).length - 1))];
  }

  /** The first row on show when the last is at the bottom. */
  get lowestTop(): At {
    return this.step(this.end, 1 - this.area.height);
  }

  get top(): At {
    const { pinned } = this.view;
    const [wanted, lowest] = [pinned && this.find(pinned.top), this.lowestTop];
    return wanted && compareAts(wanted, lowest) < 0 ? wanted : lowest;
  }

  get cursor(): At {
    const { pinned } = this.view;
    return pinned ? this.onShow(this.find(pinned.cursor), this.top) : this.end;
  }

  /** The nearest row to `at` among those that show under `top`. */
  onShow(at: At, top: At): At {
    const bottom = this.step(top, this.area.height - 1);
    return compareAts(at, top) < 0 ? top : compareAts(at, bottom) > 0 ? bottom : at;
  }

  /** Counted from below an item's blank row, which the first that is held lacks until an earlier page has come. */
  place([index, row]: At): Place {
    const item = this.items[index];
    return { position: item?.position ?? 0, index: item?.index ?? 0, row: row - (item?.spaced ? 1 : 0) };
  }

  private find(place: Place): At {
    const index = Math.max(
      0,
      this.items.findLastIndex((item) => compareSpots(item, place) <= 0),
    );
    const row = place.row + (this.items[index]?.spaced ? 1 : 0);
    return [index, Math.max(0, Math.min(row, this.rows(index).length - 1))];
  }
}
