import { join } from "node:path";
import type { Env } from "../../system/paths.ts";
import { fileLayer, otherThan, type SettingsSpec, UNASKED } from "../settings.ts";

export const copilotHome = (env: Env): string => env.COPILOT_HOME || join(env.HOME ?? "", ".copilot");

export const copilotSettings: SettingsSpec = {
  // Not config.json, which can hold a login's token.
  layers: (env) => [fileLayer(join(copilotHome(env), "settings.json"))],
  known: [
    {
      key: "editorMode",
      when: otherThan("normal"),
      effect: "Radar enters INSERT mode before a prompt, and presses Esc until the turn has ended",
    },
    {
      key: "screenReader",
      effect: "Radar cannot read that layout, so it types no prompt and gives no answer",
      fix: "Turn it off for the agents that Radar is to drive.",
    },
    { key: "defaultPermissionMode", when: otherThan("manual"), effect: UNASKED },
    { key: "COPILOT_ALLOW_ALL", effect: UNASKED },
  ],
};
