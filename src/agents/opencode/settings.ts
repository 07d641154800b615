import { join } from "node:path";
import { parse } from "jsonc-parser";
import { fileLayer, KEY_BINDINGS, oneOf, otherThan, type SettingsSpec } from "../settings.ts";
import { foldersDownTo } from "../settings-file.ts";
import { opencodeConfig } from "./input.ts";

const FILES = ["opencode.json", "opencode.jsonc", "tui.json", "tui.jsonc"];
const UNASKED = "it decides some or all permissions by itself, and Radar shows only those that it asks for";

export const opencodeSettings: SettingsSpec = {
  layers(env, cwd) {
    const inFolder = (folder: string | undefined): string[] => (folder ? FILES.map((name) => join(folder, name)) : []);
    const project = env.OPENCODE_DISABLE_PROJECT_CONFIG ? [] : foldersDownTo(cwd);
    const files = [
      ...inFolder(opencodeConfig(env)),
      ...[env.OPENCODE_CONFIG, env.OPENCODE_TUI_CONFIG].flatMap((path) => path || []),
      ...project.flatMap(inFolder),
      ...project.flatMap((folder) => inFolder(join(folder, ".opencode"))),
      ...inFolder(env.OPENCODE_CONFIG_DIR),
    ];
    const inline = { source: "OPENCODE_CONFIG_CONTENT", values: parse(env.OPENCODE_CONFIG_CONTENT ?? "") };
    return [...files.map((path) => fileLayer(path)), inline];
  },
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
