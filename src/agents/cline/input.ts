import type { InputSpec } from "../../model/input.ts";
import { endingSlashWord } from "../../model/input-box.ts";
import { clineData } from "./settings.ts";

export const clineInput: InputSpec = {
  // What a key sends follows what the box shows by a moment.
  enterPauseMs: 50,
  // Its keys cannot be rebound. Presses that it reads together each send the prompt.
  keymap: ({ env }) => ({
    submit: [
      { bytes: "\x13", safe: true, onlyAtWork: true, onlyPrompts: true },
      { bytes: "\r", safe: false },
    ],
    interrupt: ["\x1b"],
    file: clineData(env),
  }),
  forBox: endingSlashWord,
};
