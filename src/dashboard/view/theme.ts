// Colours are slots of the terminal's own palette, so the dashboard wears whatever theme the user has.
import type { State } from "../../model/state.ts";
import type { Style } from "../../terminal/style.ts";
import type { Message } from "../state.ts";

const [RED, GREEN, YELLOW, BLUE, MAGENTA, CYAN, GREY, WHITE] = [1, 2, 3, 4, 5, 6, 8, 15];

export interface Look {
  /** Each state has a shape of its own, so that none is told by colour alone. */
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
    starting: { mark: "◇", style: { fg: CYAN } },
    working: { mark: "⣷", frames: "⣷⣯⣟⡿⢿⣻⣽⣾", style: { fg: CYAN, bold: true } },
    blocked: { mark: "◐", style: { fg: YELLOW, bold: true } },
    waiting: { mark: "◷", style: { fg: BLUE } },
    settling: { mark: "◌", style: { fg: MAGENTA } },
    done: { mark: "✓", style: { fg: GREEN } },
    idle: { mark: "·", style: {} },
    lost: { mark: "×", style: { fg: RED } },
    exited: { mark: "⊘", style: { dim: true } },
    unknown: { mark: "?", style: {} },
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
