// Colours are slots of the terminal's own palette, so the dashboard wears whatever theme the user has.
import type { State } from "../../model/state.ts";
import { MARKS } from "../../model/words.ts";
import type { Style } from "../../terminal/style.ts";
import type { Message } from "../state.ts";

const [RED, GREEN, YELLOW, BLUE, MAGENTA, CYAN, GREY, WHITE] = [1, 2, 3, 4, 5, 6, 8, 15];

export interface Look {
  mark: string;
  frames?: string;
  style: Style;
}

export interface Theme {
  states: Record<State, Look>;
  tones: Record<Message["tone"], Style>;
  title: Style;
  heading: Style;
  subtle: Style;
  key: Style;
  border: Style;
  activeBorder: Style;
  /** Laid under the selected row's own colours. */
  selection: Style;
  badge: Style;
}

export const THEME: Theme = {
  states: {
    starting: { mark: MARKS.starting, style: { fg: CYAN } },
    working: { mark: MARKS.working, frames: "⣷⣯⣟⡿⢿⣻⣽⣾", style: { fg: CYAN, bold: true } },
    blocked: { mark: MARKS.blocked, style: { fg: YELLOW, bold: true } },
    waiting: { mark: MARKS.waiting, style: { fg: BLUE } },
    settling: { mark: MARKS.settling, style: { fg: MAGENTA } },
    done: { mark: MARKS.done, style: { fg: GREEN } },
    idle: { mark: MARKS.idle, style: {} },
    lost: { mark: MARKS.lost, style: { fg: RED } },
    exited: { mark: MARKS.exited, style: { dim: true } },
    unknown: { mark: MARKS.unknown, style: {} },
  },
  tones: { info: {}, warning: { fg: YELLOW }, error: { fg: RED, bold: true } },
  title: { fg: CYAN, bold: true },
  heading: { bold: true },
  subtle: { dim: true },
  key: { fg: CYAN, bold: true },
  border: { dim: true },
  activeBorder: { fg: CYAN },
  selection: { fg: WHITE, bg: GREY },
  badge: { bold: true, inverse: true },
};
