import { join } from "node:path";
import type { Env } from "../../system/paths.ts";
import { fileLayer, type SettingsSpec, UNASKED } from "../settings.ts";

export const clineData = (env: Env): string =>
  env.CLINE_DATA_DIR || join(env.CLINE_DIR || join(env.HOME ?? "", ".cline"), "data");

export const sessionsFolder = (env: Env): string => env.CLINE_SESSION_DATA_DIR || join(clineData(env), "sessions");

export const clineSettings: SettingsSpec = {
  layers: (env) => [
    fileLayer(env.CLINE_GLOBAL_SETTINGS_PATH || join(clineData(env), "settings", "global-settings.json")),
  ],
  known: [{ key: "toolAutoApprove", effect: UNASKED }],
};
