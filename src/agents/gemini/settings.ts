import { join } from "node:path";
import type { Env } from "../../system/paths.ts";
import { bindingsLayer, fileLayer, isOff, KEY_BINDINGS, oneOf, type SettingsSpec } from "../settings.ts";

export const geminiHome = (env: Env): string => join(env.GEMINI_CLI_HOME || (env.HOME ?? ""), ".gemini");

const SYSTEM = process.platform === "darwin" ? "/Library/Application Support/GeminiCli" : "/etc/gemini-cli";

const NO_TITLE = "the title shows no state; Radar relies on the transcript and the screen";
const LAYOUT = "it changes the layout; Radar reads the input box and the row above it";
const SANDBOX = {
  effect: "it runs inside a sandbox, where Radar may be left with its screen alone",
  fix: 'This is untested. If an agent is "unknown", see "radar agent explain".',
};

export const geminiSettings: SettingsSpec = {
  layers: (env, cwd) => [
    bindingsLayer(join(geminiHome(env), "keybindings.json")),
    ...[
      env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH || join(SYSTEM, "system-defaults.json"),
      join(geminiHome(env), "settings.json"),
      ...(cwd === env.HOME ? [] : [join(cwd, ".gemini", "settings.json")]),
      env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || join(SYSTEM, "settings.json"),
    ].map((path) => fileLayer(path)),
  ],
  known: [
    KEY_BINDINGS,
    { key: "general.vimMode", effect: "Radar pastes prompts, and presses Esc until the turn has ended" },
    {
      key: "ui.accessibility.screenReader",
      effect: "Radar reads the plain text, but a question's choices can be hidden, and it then refuses to answer",
      fix: "Answer those questions by attaching.",
    },
    { key: "NO_COLOR", effect: LAYOUT },
    { key: "ui.useAlternateBuffer", effect: LAYOUT },
    { key: "ui.terminalBuffer", effect: LAYOUT },
    { key: "ui.hideFooter", effect: LAYOUT },
    { key: "ui.useBackgroundColor", when: isOff, effect: LAYOUT },
    { key: "ui.showShortcutsHint", when: isOff, effect: LAYOUT },
    { key: "ui.showSpinner", when: isOff, effect: LAYOUT },
    { key: "ui.hideWindowTitle", effect: NO_TITLE },
    { key: "ui.dynamicWindowTitle", when: isOff, effect: NO_TITLE },
    {
      key: "general.defaultApprovalMode",
      when: oneOf("plan"),
      effect: 'a plan ends in a dialog, where "yes" keeps edits subject to approval',
    },
    {
      key: "general.defaultApprovalMode",
      when: oneOf("auto_edit"),
      effect: "it approves edits by itself, and Radar shows only what it asks for",
    },
    {
      key: "tools.shell.backgroundCompletionBehavior",
      when: oneOf("inject", "notify"),
      effect: "a background command that ends starts a turn, so prompts wait until none is running",
    },
    { key: "hooksConfig.enabled", when: isOff, effect: "no hooks run; Radar relies on the transcript and the screen" },
    { key: "tools.sandbox", ...SANDBOX },
    { key: "GEMINI_SANDBOX", ...SANDBOX },
  ],
};
