import { join } from "node:path";
import type { Env } from "../../system/paths.ts";
import { bindingsLayer, fileLayer, KEY_BINDINGS, otherThan, type SettingsSpec } from "../settings.ts";

export const piHome = (env: Env): string => env.PI_CODING_AGENT_DIR || join(env.HOME ?? "", ".pi", "agent");

export const piSettings: SettingsSpec = {
  layers: (env, cwd) => [
    bindingsLayer(join(piHome(env), "keybindings.json")),
    fileLayer(join(piHome(env), "settings.json")),
    fileLayer(join(cwd, ".pi", "settings.json")),
  ],
  known: [
    KEY_BINDINGS,
    { key: "tuiMode", when: otherThan("fullscreen"), effect: "it draws inline; Radar reads either layout" },
    { key: "editorPaddingX", effect: "it indents the editor; Radar's prompts go through its extension" },
    { key: "sessionDir", effect: "it keeps conversations there; Radar reads them there" },
  ],
};
