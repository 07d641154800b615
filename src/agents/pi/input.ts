import { join } from "node:path";
import type { AgentSetup, InputSpec, Keymap } from "../../model/input.ts";
import { firstKey, keyBytes } from "../../model/key-bytes.ts";
import { field } from "../json.ts";
import { readSettings } from "../settings.ts";
import { piHome } from "./settings.ts";

/** It sends at rest, and during a turn keeps the prompt until that ends. */
const FOLLOW_UP = "alt+enter";

function keymap({ env }: AgentSetup): Keymap {
  const file = join(piHome(env), "keybindings.json");
  const bindings = readSettings(file) ?? {};
  const keyFor = (action: string, fallback: string): string[] => firstKey([field(bindings, action) ?? fallback].flat());
  const isFollowUp = (key: unknown): boolean => keyBytes(String(key)) === keyBytes(FOLLOW_UP);
  const changed = Object.entries(bindings).some(
    ([action, keys]) => [keys].flat().some(isFollowUp) !== (action === "app.message.followUp"),
  );
  return {
    submit: [
      ...(changed ? [] : firstKey([FOLLOW_UP]).map((bytes) => ({ bytes, safe: true, onlyPrompts: true }))),
      ...keyFor("tui.input.submit", "enter").map((bytes) => ({ bytes, safe: false })),
    ],
    interrupt: keyFor("app.interrupt", "escape"),
    file,
  };
}

export const piInput: InputSpec = {
  enterPauseMs: 0,
  bearsRepeats: true,
  keymap,
  inbox: "text",
  // Its editor trims a prompt anyway, and with a margin it would look like one of its panels.
  forBox: (text) =>
    /^\s*>\s/.test(text) && /^→ /m.test(text)
      ? {
          reason: "ambiguous",
          message:
            'In the editor of Pi, text that starts with ">" and has a line that starts with "→" looks just like a picker. Reword it.',
        }
      : text.trimStart(),
};
