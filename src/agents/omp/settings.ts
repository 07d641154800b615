import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Env } from "../../system/paths.ts";
import { parseYaml } from "../parsers.ts";
import { fileLayer, KEY_BINDINGS, type Layer, oneOf, readSettings, type SettingsSpec, UNASKED } from "../settings.ts";
import { ompHome } from "./home.ts";

/** The first that exists of the names that a file of settings can have. */
function fileIn(folder: string, name: string, endings: readonly string[]): string {
  const paths = endings.map((ending) => join(folder, `${name}.${ending}`));
  return paths.find((path) => existsSync(path)) ?? join(folder, `${name}.yml`);
}

const configIn = (folder: string): Layer => fileLayer(fileIn(folder, "config", ["yml", "yaml"]), parseYaml);

/** A profile's keys, over those of the default one. */
export function keyBindings(env: Env): { file: string; bindings: object } {
  const fileOf = (of: Env): string => fileIn(ompHome(of), "keybindings", ["yml", "yaml", "json"]);
  const read = (path: string): object => Object(readSettings(path, path.endsWith(".json") ? undefined : parseYaml));
  const file = fileOf(env);
  return { file, bindings: { ...read(fileOf({ ...env, OMP_PROFILE: "" })), ...read(file) } };
}

export const ompSettings: SettingsSpec = {
  layers(env, cwd) {
    const { file, bindings } = keyBindings(env);
    return [
      { source: file, values: { [KEY_BINDINGS.key]: bindings } },
      configIn(ompHome(env)),
      configIn(join(cwd, ".omp")),
    ];
  },
  known: [
    KEY_BINDINGS,
    { key: "tools.approvalMode", when: oneOf("write", "yolo"), effect: UNASKED },
    { key: "tui.vimMode", effect: "the first Esc leaves insert mode, so an interrupt takes a second longer" },
    { key: "ask.timeout", effect: "it answers its own questions after that many seconds" },
    {
      key: "composer.shape",
      when: (shape) => !oneOf("band", "box", "claude", "pi", "borderless", "rule", "field", "rail")(shape),
      effect: "Radar may not find an input box that an extension draws, and then holds its prompts",
      fix: "Choose one of omp's own shapes.",
    },
  ],
};
