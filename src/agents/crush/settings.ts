import { join } from "node:path";
import type { Env } from "../../system/paths.ts";
import { fileLayer, foldersDownTo, type SettingsSpec, UNASKED } from "../settings.ts";

export const crushConfig = (env: Env): string =>
  join(env.CRUSH_GLOBAL_CONFIG || join(env.XDG_CONFIG_HOME || join(env.HOME ?? "", ".config"), "crush"), "crush.json");

export const crushData = (env: Env): string =>
  env.CRUSH_GLOBAL_DATA || join(env.XDG_DATA_HOME || join(env.HOME ?? "", ".local", "share"), "crush");

export const crushSettings: SettingsSpec = {
  layers: (env, cwd) =>
    [
      crushConfig(env),
      join(crushData(env), "crush.json"),
      ...foldersDownTo(cwd).flatMap((folder) => [join(folder, "crush.json"), join(folder, ".crush.json")]),
    ].map((path) => fileLayer(path)),
  known: [
    { key: "permissions.allowed_tools", effect: UNASKED },
    { key: "options.data_directory", effect: "it keeps conversations there; Radar reads them there" },
  ],
};
