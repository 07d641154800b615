import { join } from "node:path";
import type { AgentSetup, InputSpec, Keymap } from "../../model/input.ts";
import { neverOneKey } from "../../model/input-box.ts";
import { withoutReferences } from "../gemini/input.ts";
import { lookUp } from "../settings.ts";
import { qwenHome, qwenSettings } from "./settings.ts";

/** Ctrl+Q sends a prompt at rest, and queues one for the end of a running turn. No dialog takes it. */
const QUEUE = { bytes: "\x11", safe: true };
const ENTER = { bytes: "\r", safe: false };

function keymap({ env, cwd }: AgentSetup): Keymap {
  const isVim = lookUp(qwenSettings.layers(env, cwd), "general.vimMode")?.value === true;
  return {
    submit: isVim ? [ENTER] : [{ ...QUEUE, onlyPrompts: true }, ENTER, QUEUE],
    // In NORMAL mode it sends the label that stands for a long paste, and not the paste. So none may be long.
    ...(isVim && { pieces: { maxLength: 900, maxLineBreaks: 8, most: Number.POSITIVE_INFINITY } }),
    interrupt: ["\x1b"],
    // Ctrl+U stops at the start of a line, and NORMAL mode has no use for it. In a box with text, Ctrl+C only empties it.
    clear: "\x03",
    backgroundWakes: true,
    file: join(qwenHome(env), "settings.json"),
  };
}

export const qwenInput: InputSpec = {
  enterPauseMs: 0,
  bearsRepeats: true,
  keymap,
  forBox: neverOneKey,
  comparable: withoutReferences,
  hookRefusal: (transcript) =>
    /✕ UserPromptSubmit operation blocked by hook:((?:(?!\n {2}[>◆✕])[\s\S])*?)Original prompt:(?![\s\S]*\n {2}[>◆✕])/
      .exec(transcript)?.[1]
      ?.replace(/\s+/g, " ")
      .trim() ?? null,
};
