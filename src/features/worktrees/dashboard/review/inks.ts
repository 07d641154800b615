// The colours of a diff.
import { memoize } from "../../../../dashboard/memoize.ts";
import type { Dashboard } from "../../../../dashboard/state.ts";
import type { Theme } from "../../../../dashboard/style/theme.ts";
import type { Colour, ColourDepth, Style } from "../../../../terminal/style.ts";
import type { Token } from "./syntax.ts";

type Side = "added" | "removed" | "context";

export interface Inks {
  line: Record<Side, Style>;
  /** On top of a line's, for its sign and its changed words. */
  word: Record<Side, Style>;
  /** None where a line's own colour is all that tells added from removed. */
  tokens: Record<Token, Style> | null;
}

/** On dark, and on light. Each can be read on every tint. */
const TOKENS: Record<Token, [Colour, Colour]> = {
  keyword: [183, 90],
  string: [186, 94],
  number: [216, 124],
  comment: [248, 241],
  name: [117, 25],
  type: [116, 23],
};

/** Added and removed lines, then their changed words. The darkest green among 256 glares as a whole page. */
const TINTS: Record<"256" | "true", Record<"dark" | "light", [Colour, Colour, Colour, Colour]>> = {
  256: { dark: [235, 52, 22, 88], light: [194, 224, 157, 217] },
  true: { dark: ["#14301e", "#3c1a1e", "#1f5a30", "#762830"], light: ["#e2fbe8", "#ffebe9", "#abf2bc", "#ffc4c2"] },
};

const inksFor = memoize((theme: Theme, depth: ColourDepth, light: boolean): Inks => {
  if (depth === "none" || depth === "16")
    return {
      line: { added: theme.done, removed: theme.failed, context: theme.muted },
      word: { added: { inverse: true }, removed: { inverse: true }, context: {} },
      tokens: null,
    };
  const [added, removed, addedWord, removedWord] = TINTS[depth][light ? "light" : "dark"];
  const tokens = Object.entries(TOKENS).map(([token, colours]) => [token, { fg: colours[light ? 1 : 0] }]);
  return {
    line: { added: { bg: added }, removed: { bg: removed }, context: {} },
    word: { added: { bg: addedWord, bold: true }, removed: { bg: removedWord, bold: true }, context: {} },
    tokens: Object.fromEntries(tokens),
  };
});

export function inksOf({ theme, display, config }: Dashboard): Inks {
  const { background } = config.appearance;
  return inksFor(theme, display.depth, background === "auto" ? display.light : background === "light");
}
