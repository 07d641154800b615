import type { InputSpec } from "../../model/input.ts";
import { boxText, neverOneKey } from "../../model/input-box.ts";

/** A longer paste shows as a placeholder, and is put back in its place as it is sent. */
const COLLAPSES_ABOVE = 800;

export const cnInput: InputSpec = {
  // It has no bracketed paste: it takes what arrives within 200 ms as one, an Enter too.
  enterPauseMs: 250,
  steers: false,
  oneAtATime: true,
  // Its keys cannot be bound.
  keymap: () => ({ submit: [{ bytes: "\r", safe: false }], interrupt: ["\x1b"], clearAll: "\x03", file: "Continue" }),
  forBox(given) {
    // After a last backslash Enter only adds a line, unless a placeholder hides that. It trims the padding.
    // A tab would push the box's edge onto the next row.
    const text = given.trimEnd().endsWith("\\") || given.includes("\t") ? given.padEnd(COLLAPSES_ABOVE + 1) : given;
    // It puts a paste back with String.replace, which would take `$$` and `$&` for patterns.
    return boxText(text).length > COLLAPSES_ABOVE ? text.replace(/\$(?=[$&`'])/g, () => "$$") : neverOneKey(text);
  },
};
