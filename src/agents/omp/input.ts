import type { AgentSetup, InputSpec, Keymap } from "../../model/input.ts";
import { pastePieces } from "../../model/input-box.ts";
import { firstKey } from "../../model/key-bytes.ts";
import type { Refusal } from "../../model/prompt.ts";
import { field } from "../json.ts";
import { keyBindings } from "./settings.ts";

/** A paste of over ten lines or 1,000 characters becomes an attachment, and one of a hundred lines opens a menu. */
const PIECES = { maxLength: 800, maxLineBreaks: 8, most: 100 };
/** Typed, these run Python, queue a list of prompts, or only tell it to go on. */
const SHORTHAND = /^(?:\$\$?(?:\s|$)|[-=]>|[.c]$)/;

function keymap({ env }: AgentSetup): Keymap {
  const { file, bindings } = keyBindings(env);
  const keyFor = (action: string, fallback: string): string[] => firstKey([field(bindings, action) ?? fallback].flat());
  return {
    // Only Radar's extension can send a prompt with no key that a dialog would take.
    submit: keyFor("tui.input.submit", "enter").map((bytes) => ({ bytes, safe: false })),
    interrupt: keyFor("app.interrupt", "escape"),
    file,
  };
}

/** Only an omp without Radar's extension is typed into. */
function forBox(text: string): string | Refusal {
  const wayOut = 'Start it with "radar launch", or after "radar integration install omp".';
  if (SHORTHAND.test(text.trim()))
    return { reason: "command", message: `The editor of omp takes this text as a command. Reword it. Or: ${wayOut}` };
  const fits = (piece: string): boolean => piece.length <= 1000 && piece.split("\n").length <= 10;
  return pastePieces(text, PIECES).every(fits)
    ? text.trimStart()
    : { reason: "too-large", message: `The editor of omp would turn so long a prompt into an attachment. ${wayOut}` };
}

export const ompInput: InputSpec = {
  enterPauseMs: 0,
  firstTurnMs: 20_000,
  bearsRepeats: true,
  keymap,
  inbox: "text",
  pieces: PIECES,
  forBox,
  openField: "Enter",
};
