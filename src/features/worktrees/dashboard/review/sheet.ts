// Where the parts of the page go, and which rows of the file are on show.
import { layOut } from "../../../../dashboard/layout.ts";
import { memoize } from "../../../../dashboard/memoize.ts";
import { contentOf } from "../../../../dashboard/pages/geometry.ts";
import { type Dashboard, type Message, selectedAgent } from "../../../../dashboard/state.ts";
import { below, rightOf, rowOf } from "../../../../dashboard/widgets/shapes.ts";
import { leftOutWords } from "../../../../model/diff.ts";
import { plural } from "../../../../model/words.ts";
import type { Rect } from "../../../../terminal/frame.ts";
import { gitWarnings } from "../../model/words.ts";
import { inksOf } from "./inks.ts";
import { languageOf } from "./languages.ts";
import { Painter } from "./painter.ts";
import { highlighterOf } from "./syntax.ts";
import {
  cursorOf,
  entriesOf,
  type Item,
  itemsOf,
  linesOf,
  patchOf,
  type Spot,
  START,
  type View,
  viewOf,
} from "./view.ts";

/** From this width the list stands beside the diff, which then keeps 80 columns. */
const BESIDE_WIDTH = 116;
const LIST_COLUMNS = { least: 32, most: 56, share: 0.26 };
/** The rows that stay on show beyond the cursor. */
const CURSOR_MARGIN = 2;

const painterFor = memoize((...given: ConstructorParameters<typeof Painter>) => new Painter(...given));
const isBefore = (a: Spot, b: Spot): boolean => a.item < b.item || (a.item === b.item && a.part < b.part);

export function syntaxOf(state: Dashboard): ReturnType<typeof highlighterOf> | undefined {
  const language = inksOf(state).tokens && languageOf(viewOf(state).path ?? "");
  return language ? highlighterOf(language) : undefined;
}

function warningsOf(state: Dashboard, { review }: View): Message[] {
  const git = selectedAgent(state)?.git;
  const own = [
    review?.unlisted ? `${plural(review.unlisted, "more file")} changed than can be listed.` : "",
    leftOutWords(review?.left_out ?? []),
  ];
  const all = [...own.filter(Boolean).map((text) => ({ text, severe: false })), ...(git ? gitWarnings(git, 10) : [])];
  return all
    .sort((a, b) => Number(b.severe) - Number(a.severe))
    .map(({ text, severe }) => ({ text, tone: severe ? "error" : "warning" }));
}

export class Sheet {
  readonly view: View;
  readonly items: readonly Item[];
  readonly cursor: number;
  readonly painter: Painter;
  readonly area: Rect;
  /** They follow the summary, which has the first row. */
  readonly warnings: Message[];
  readonly list: Rect;
  readonly title: Rect;
  readonly body: Rect;

  constructor(state: Dashboard) {
    const view = viewOf(state);
    const { body, detailsPanel } = layOut(state);
    const area = contentOf((!view.zoomed && detailsPanel) || body);
    const warnings = warningsOf(state, view).slice(0, Math.ceil(area.height / 16));
    const rest = below(area, 1 + warnings.length);
    const files = entriesOf(view).length;
    let diff: Rect;
    if (area.width >= BESIDE_WIDTH) {
      const { least, most, share } = LIST_COLUMNS;
      this.list = { ...rest, width: Math.min(most, Math.max(least, Math.round(area.width * share))) };
      diff = rightOf(rest, this.list.width + 3);
    } else {
      // From the tree it is the list that tells most, and for a reader the diff.
      const room = state.focus === "details" ? Math.floor(area.height / 5) : Math.max(3, rest.height >> 1);
      this.list = { ...rest, height: files > 1 ? Math.min(files, room, Math.max(0, rest.height - 2)) : 0 };
      diff = below(rest, this.list.height);
    }
    this.view = view;
    this.area = area;
    this.warnings = warnings;
    this.title = rowOf(diff, 0);
    this.body = below(diff, 1);
    this.items = itemsOf(view);
    this.cursor = cursorOf(view);
    const highlighter = syntaxOf(state)?.loaded(state);
    this.painter = painterFor(linesOf(patchOf(view)), diff.width, state.theme, inksOf(state), view.term, highlighter);
  }

  heightOf(index: number): number {
    const item = this.items[index];
    return item ? this.painter.height(item) : 1;
  }

  /** So many rows on or back, stopping at the file's ends. */
  step({ item, part }: Spot, rows: number): Spot {
    let [at, left] = [item, part + rows];
    while (left < 0 && at > 1) left += this.heightOf(--at);
    while (at < this.items.length - 1 && left >= this.heightOf(at)) left -= this.heightOf(at++);
    return { item: at, part: Math.max(0, Math.min(left, this.heightOf(at) - 1)) };
  }

  endOf(item: number): Spot {
    return { item, part: this.heightOf(item) - 1 };
  }

  /** The first row on show: the one nearest to `wanted` that shows the cursor, and leaves no room unused. */
  top(wanted = this.view.top, cursor = this.cursor): Spot {
    const { height } = this.body;
    if (cursor === 0 || height === 0) return START;
    const margin = Math.min(CURSOR_MARGIN, (height - 1) >> 2);
    const showsStart = this.step({ item: cursor, part: 0 }, -margin);
    const showsEnd = this.step(this.step(this.endOf(cursor), margin), 1 - height);
    // A line that is taller than the page can be scrolled through, from its start to its end.
    const [least, most] = isBefore(showsStart, showsEnd) ? [showsStart, showsEnd] : [showsEnd, showsStart];
    const top = isBefore(wanted, least) ? least : isBefore(most, wanted) ? most : wanted;
    const last = this.step(this.endOf(this.items.length - 1), 1 - height);
    return isBefore(last, top) ? last : this.step(top, 0);
  }

  /** Whether the cursor's line goes on beyond the page in that direction. */
  isCutOff(direction: number): boolean {
    const top = this.top();
    if (this.cursor === 0) return false;
    if (direction < 0) return isBefore({ item: this.cursor, part: 0 }, top);
    return isBefore(this.step(top, this.body.height - 1), this.endOf(this.cursor));
  }
}
