import { join } from "node:path";
import { parse } from "jsonc-parser";
import type { Env } from "../../system/paths.ts";
import {
  fileLayer,
  foldersDownTo,
  KEY_BINDINGS,
  type Layer,
  oneOf,
  otherThan,
  type SettingsSpec,
  UNASKED,
} from "../settings.ts";

export const opencodeConfig = (env: Env): string =>
  join(env.XDG_CONFIG_HOME || join(env.HOME ?? "", ".config"), "opencode");

/** The layers in files of these names. `chosen`: the files that variables name. */
function layersOf(env: Env, cwd: string, names: string[], chosen: (string | undefined)[]): Layer[] {
  const inFolder = (folder: string | undefined): string[] =>
    folder ? names.flatMap((name) => [join(folder, `${name}.json`), join(folder, `${name}.jsonc`)]) : [];
  const project = env.OPENCODE_DISABLE_PROJECT_CONFIG ? [] : foldersDownTo(cwd);
  return [
    ...inFolder(opencodeConfig(env)),
    ...chosen.flatMap((path) => path || []),
    ...project.flatMap(inFolder),
    ...project.flatMap((folder) => inFolder(join(folder, ".opencode"))),
    ...inFolder(env.OPENCODE_CONFIG_DIR),
  ].map((path) => fileLayer(path));
}

export const tuiLayers = (env: Env, cwd: string): Layer[] => layersOf(env, cwd, ["tui"], [env.OPENCODE_TUI_CONFIG]);

export const inlineConfig = (env: Env): { mcp?: object } => parse(env.OPENCODE_CONFIG_CONTENT ?? "") ?? {};

export const opencodeSettings: SettingsSpec = {
  layers: (env, cwd) => [
    ...layersOf(env, cwd, ["opencode", "tui"], [env.OPENCODE_CONFIG, env.OPENCODE_TUI_CONFIG]),
    { source: "OPENCODE_CONFIG_CONTENT", values: inlineConfig(env) },
  ],
  known: [
    { ...KEY_BINDINGS, key: "keybinds" },
    {
      key: "theme",
      when: otherThan("opencode"),
      effect: "Radar tells a dialog's selection by its colours, in any theme",
    },
    {
      key: "default_agent",
      when: otherThan("build"),
      effect: "Radar's prompts go to that agent, with its permissions",
    },
    { key: "permission", when: oneOf("allow"), effect: UNASKED },
    { key: "OPENCODE_PERMISSION", effect: UNASKED },
    {
      key: "OPENCODE_PURE",
      effect: "Radar's plugin does not load, so it reads the screen alone, has no answers, and cannot resume",
      fix: "Unset it.",
    },
  ],
};
