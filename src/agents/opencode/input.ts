import { join } from "node:path";
import type { AgentSetup, InputSpec, Keymap } from "../../model/input.ts";
import { firstKey } from "../../model/key-bytes.ts";
import { textAt } from "../json.ts";
import { lookUp } from "../settings.ts";
import { tuiLayers } from "./settings.ts";
import { configFolder, type Variant } from "./variant.ts";

/** Esc in a form that still counts twice when it is busy, and reads both presses at once. */
const ESCAPE = "\x1b[27u";

function keymap(variant: Variant, { env, cwd }: AgentSetup): Keymap {
  const layers = tuiLayers(variant, env, cwd);
  const namesOf = (action: string, fallback: string): string[] =>
    [lookUp(layers, `keybinds.${action}`)?.value ?? fallback]
      .flat()
      .flatMap((keys) => (textAt(keys, "key") ?? String(keys)).split(","));
  const [leader] = namesOf("leader", "ctrl+x");
  const keyFor = (action: string, fallback: string): string[] =>
    firstKey(namesOf(action, fallback).map((name) => name.replace("<leader>", `${leader} `)));
  return {
    // Only Radar's plugin can send a prompt with no key that a dialog would take.
    submit: keyFor("input_submit", "return").map((bytes) => ({ bytes, safe: false })),
    interrupt: keyFor("session_interrupt", "escape")
      .map((key) => (key === "\x1b" ? ESCAPE : key))
      .flatMap((key) => [key, key]),
    file: lookUp(layers, "keybinds")?.source ?? join(configFolder(variant, env), "tui.json"),
  };
}

export const opencodeInput = (variant: Variant): InputSpec => ({
  enterPauseMs: 0,
  // It ignores a submit while one is under way, and so does Kilo.
  bearsRepeats: true,
  firstTurnMs: 20_000,
  keymap: (agent) => keymap(variant, agent),
  confirmsRefusals: true,
  inbox: "submit",
});
