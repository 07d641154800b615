import { join } from "node:path";
import type { AgentSetup, InputSpec, Keymap } from "../../model/input.ts";
import { firstKey } from "../../model/key-bytes.ts";
import { field, textAt } from "../json.ts";
import { foldersDownTo, readSettings } from "../settings-file.ts";

export const opencodeConfig = (env: AgentSetup["env"]): string =>
  join(env.XDG_CONFIG_HOME || join(env.HOME ?? "", ".config"), "opencode");

function keymap({ env, cwd }: AgentSetup): Keymap {
  const inFolder = (folder: string): string[] => [join(folder, "tui.json"), join(folder, "tui.jsonc")];
  const project = foldersDownTo(cwd);
  const layers = [
    ...inFolder(opencodeConfig(env)),
    ...(env.OPENCODE_TUI_CONFIG ? [env.OPENCODE_TUI_CONFIG] : []),
    ...project.flatMap(inFolder),
    ...project.flatMap((folder) => inFolder(join(folder, ".opencode"))),
    ...(env.OPENCODE_CONFIG_DIR ? inFolder(env.OPENCODE_CONFIG_DIR) : []),
  ].map((file) => ({ file, keybinds: field(readSettings(file), "keybinds") }));
  const namesOf = (action: string, fallback: string): string[] =>
    [layers.map(({ keybinds }) => field(keybinds, action)).findLast((keys) => keys !== undefined) ?? fallback]
      .flat()
      .flatMap((keys) => (textAt(keys, "key") ?? String(keys)).split(","));
  const [leader] = namesOf("leader", "ctrl+x");
  const keyFor = (action: string, fallback: string): string[] =>
    firstKey(namesOf(action, fallback).map((name) => name.replace("<leader>", `${leader} `)));
  return {
    // Only Radar's plugin can send a prompt with no key that a dialog would take.
    submit: keyFor("input_submit", "return").map((bytes) => ({ bytes, safe: false })),
    interrupt: keyFor("session_interrupt", "escape").flatMap((key) => [key, key]),
    file: layers.findLast(({ keybinds }) => keybinds)?.file ?? join(opencodeConfig(env), "tui.json"),
  };
}

export const opencodeInput: InputSpec = { enterPauseMs: 0, keymap, inbox: "submit" };
