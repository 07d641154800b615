import { join } from "node:path";
import { parse } from "smol-toml";
import type { Env } from "../../system/paths.ts";
import { fileLayer, oneOf, type SettingsSpec, UNASKED } from "../settings.ts";

export const kimiHome = (env: Env): string => env.KIMI_CODE_HOME || join(env.HOME ?? "", ".kimi-code");

const NO_BADGE = {
  effect: "its footer may not show its permission mode or its background tasks",
  fix: "Keep the mode and tasks items, or it cannot be put to sleep.",
};

export const kimiSettings: SettingsSpec = {
  layers: (env) => ["config.toml", "tui.toml"].map((name) => fileLayer(join(kimiHome(env), name), parse)),
  known: [
    { key: "default_permission_mode", when: oneOf("yolo", "auto"), effect: UNASKED },
    {
      key: "tui_mode",
      when: oneOf("fullscreen"),
      effect: "it changes the layout; Radar reads the input box and the rows above it",
    },
    { key: "status_line.items", ...NO_BADGE },
    { key: "status_line.command", ...NO_BADGE },
  ],
};
