import { join } from "node:path";
import type { Env } from "../../system/paths.ts";
import { parseJsonc } from "../parsers.ts";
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
import { configFolder, type Variant, variableOf } from "./variant.ts";

/** The layers in files of these names. `chosen`: the endings of the variables that name further files. */
function layersOf(variant: Variant, env: Env, cwd: string, names: string[], chosen: string[]): Layer[] {
  const inFolder = (folder: string | undefined): string[] =>
    folder ? names.flatMap((name) => [join(folder, `${name}.json`), join(folder, `${name}.jsonc`)]) : [];
  const project = env[variableOf(variant, "DISABLE_PROJECT_CONFIG")] ? [] : foldersDownTo(cwd);
  return [
    ...inFolder(configFolder(variant, env)),
    ...chosen.flatMap((ending) => env[variableOf(variant, ending)] || []),
    ...project.flatMap(inFolder),
    ...project.flatMap((folder) => variant.folders.flatMap((own) => inFolder(join(folder, own)))),
    ...inFolder(env[variableOf(variant, "CONFIG_DIR")]),
  ].map((path) => fileLayer(path));
}

export const tuiLayers = (variant: Variant, env: Env, cwd: string): Layer[] =>
  layersOf(variant, env, cwd, ["tui"], ["TUI_CONFIG"]);

export const inlineConfig = (variant: Variant, env: Env): { mcp?: object } =>
  parseJsonc(env[variableOf(variant, "CONFIG_CONTENT")] ?? "") ?? {};

export const opencodeSettings = (variant: Variant): SettingsSpec => ({
  layers: (env, cwd) => [
    ...layersOf(variant, env, cwd, [...variant.files, "tui"], ["CONFIG", "TUI_CONFIG"]),
    { source: variableOf(variant, "CONFIG_CONTENT"), values: inlineConfig(variant, env) },
  ],
  known: [
    { ...KEY_BINDINGS, key: "keybinds" },
    {
      key: "theme",
      when: otherThan(variant.name),
      effect: "Radar tells a dialog's selection by its colours, in any theme",
    },
    {
      key: "default_agent",
      when: otherThan(variant.firstAgent),
      effect: "Radar's prompts go to that agent, with its permissions",
    },
    { key: "permission", when: oneOf("allow"), effect: UNASKED },
    { key: variableOf(variant, "PERMISSION"), effect: UNASKED },
    {
      key: variableOf(variant, "PURE"),
      effect: "Radar's plugin does not load, so it reads the screen alone, has no answers, and cannot resume",
      fix: "Unset it.",
    },
  ],
});
