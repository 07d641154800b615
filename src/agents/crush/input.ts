import type { InputSpec } from "../../model/input.ts";
import { boxText, pastePieces } from "../../model/input-box.ts";

// A paste of more than 10 lines becomes an attached file, and so does one of 1,000 columns in later versions.
const PIECES = { maxLength: 900, maxLineBreaks: 9, most: 120 };

export const crushInput: InputSpec = {
  enterPauseMs: 0,
  bearsRepeats: true,
  // It lays out the whole text again for each piece.
  lineMs: 120,
  steers: false,
  oneAtATime: true,
  pieces: PIECES,
  // Its keys cannot be bound.
  keymap: () => ({ submit: [{ bytes: "\r", safe: false }], interrupt: ["\x1b", "\x1b"], file: "Crush" }),
  forBox(given) {
    // Its editor shows three rows, and those must hold the prompt's end.
    const text = given.trimEnd();
    if (/^\s*[/!]/.test(text))
      return {
        reason: "command",
        message:
          "Crush has no typed commands, and would send this to its model. Attach, and press Ctrl-P for its list.",
      };
    const [first = "", ...others] = pastePieces(boxText(text), PIECES);
    if (others.length > 0 || (first.length <= 2 * PIECES.maxLength && first.split("\n").length <= 10)) return text;
    return {
      reason: "too-large",
      message:
        "Crush's input box takes about 1,000 lines, or 100 KB. Save the prompt in a file, and ask it to read that.",
    };
  },
};
