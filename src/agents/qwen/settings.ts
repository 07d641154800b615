import { dirname, join } from "node:path";
import { withoutTilde } from "../../model/words.ts";
import type { Env } from "../../system/paths.ts";
import { fileLayer, isOff, oneOf, type SettingsSpec, UNASKED } from "../settings.ts";

const folder = (given: string | undefined, env: Env): string | undefined =>
  given && withoutTilde(given, env.HOME ?? "");

export const qwenHome = (env: Env): string => folder(env.QWEN_HOME, env) || join(env.HOME ?? "", ".qwen");
export const qwenProjects = (env: Env): string => join(folder(env.QWEN_RUNTIME_DIR, env) || qwenHome(env), "projects");

const SYSTEM = process.platform === "darwin" ? "/Library/Application Support/QwenCode" : "/etc/qwen-code";

const systemFile = (env: Env): string => env.QWEN_CODE_SYSTEM_SETTINGS_PATH || join(SYSTEM, "settings.json");

export const defaultsFile = (env: Env): string =>
  env.QWEN_CODE_SYSTEM_DEFAULTS_PATH || join(dirname(systemFile(env)), "system-defaults.json");

export const qwenSettings: SettingsSpec = {
  layers: (env, cwd) =>
    [
      defaultsFile(env),
      join(qwenHome(env), "settings.json"),
      ...(cwd === env.HOME ? [] : [join(cwd, ".qwen", "settings.json")]),
      systemFile(env),
    ].map((path) => fileLayer(path)),
  known: [
    { key: "general.vimMode", effect: "only Enter sends a prompt, so a steered one waits for the turn to end" },
    {
      key: "ui.accessibility.screenReader",
      effect: "Radar cannot read that layout, so it types no prompt and gives no answer",
      fix: "Turn it off for the agents that Radar is to drive.",
    },
    { key: "tools.approvalMode", when: oneOf("auto-edit", "auto", "yolo"), effect: UNASKED },
    { key: "disableAllHooks", effect: "no hooks run; Radar relies on the transcript and the screen" },
    {
      key: "general.chatRecording",
      when: isOff,
      effect: "it saves no conversation, so there is none to read or to resume",
      fix: "Turn it on again.",
    },
    {
      key: "advanced.runtimeOutputDir",
      effect: "its conversations are saved where Radar does not look",
      fix: "Set QWEN_RUNTIME_DIR instead.",
    },
  ],
};
