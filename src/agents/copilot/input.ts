import { join } from "node:path";
import type { InputSpec } from "../../model/input.ts";
import { copilotHome } from "./settings.ts";

/** Ctrl+Q sends a prompt at rest, and queues one for the end of a running turn. No dialog takes it. */
const ENQUEUE = "\x11";
/** Esc as the Kitty protocol spells it. Two plain ones close together are read as one key. */
const ESC = "\x1b[27u";

export const copilotInput: InputSpec = {
  enterPauseMs: 0,
  bearsRepeats: true,
  keymap: ({ env }) => ({
    submit: [
      { bytes: ENQUEUE, safe: true, onlyPrompts: true },
      { bytes: "\r", safe: false },
      { bytes: ENQUEUE, safe: true },
    ],
    interrupt: [ESC, ESC],
    clear: "\x03",
    backgroundWakes: true,
    file: join(copilotHome(env), "settings.json"),
  }),
  // It saves a paste of over 20 KiB to a file, and gives its model only the path. Pastes within 200 ms count as one.
  pieces: { maxLength: 19_000, maxLineBreaks: Number.POSITIVE_INFINITY, most: 120, apart: true },
};
