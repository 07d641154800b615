import { join } from "node:path";
import type { InputSpec } from "../../model/input.ts";
import { endingSlashWord } from "../../model/input-box.ts";
import { kimiHome } from "./settings.ts";

/** A longer paste shows as a marker, and Ctrl+S sends that marker in place of its text. */
const showsWhole = (text: string): boolean =>
  text.replaceAll("\t", "    ").length < 990 && text.split("\n").length <= 10;

export const kimiInput: InputSpec = {
  enterPauseMs: 20,
  // Its keys cannot be rebound.
  keymap: ({ env }) => ({
    submit: [
      { bytes: "\x13", safe: true, onlyAtWork: true, onlyPrompts: true, takes: showsWhole },
      // A prompt after a long rest brings up a question about its cache, which a second press would answer.
      { bytes: "\r", safe: false },
    ],
    interrupt: ["\x1b"],
    backgroundWakes: true,
    file: join(kimiHome(env), "tui.toml"),
  }),
  forBox: endingSlashWord,
  openField: "Enter",
};
