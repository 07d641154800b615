import { join } from "node:path";
import type { Env } from "../../system/paths.ts";
import { field } from "../json.ts";
import {
  bindingsLayer,
  fileLayer,
  isOff,
  KEY_BINDINGS,
  oneOf,
  otherThan,
  type SettingsSpec,
  UNASKED,
} from "../settings.ts";

export const claudeHome = (env: Env): string => env.CLAUDE_CONFIG_DIR || join(env.HOME ?? "", ".claude");

const MANAGED = process.platform === "darwin" ? "/Library/Application Support/ClaudeCode" : "/etc/claude-code";

const NO_HOOKS =
  "Radar's hooks do not run, so it relies on the status file, the transcript and the screen, and shows no current tool";
const SCREEN_READER = "the screen is plain text, which Radar reads by rules of its own";

/** What `/config` saves, beside the state of each project. */
export const claudeStateFile = (env: Env): string => join(env.CLAUDE_CONFIG_DIR || (env.HOME ?? ""), ".claude.json");

export const claudeSettings: SettingsSpec = {
  layers: (env, cwd) => [
    bindingsLayer(join(claudeHome(env), "keybindings.json"), "bindings"),
    ...[
      claudeStateFile(env),
      join(claudeHome(env), "settings.json"),
      join(cwd, ".claude", "settings.json"),
      join(cwd, ".claude", "settings.local.json"),
      join(MANAGED, "managed-settings.json"),
    ].flatMap((path) => {
      const layer = fileLayer(path);
      // A settings file can set variables too.
      return [layer, { source: path, values: field(layer.values, "env") }];
    }),
  ],
  known: [
    KEY_BINDINGS,
    {
      key: "editorMode",
      when: oneOf("vim"),
      effect: "Esc first leaves insert mode, so Radar presses it until the turn has ended",
    },
    { key: "axScreenReader", effect: SCREEN_READER },
    { key: "CLAUDE_AX_SCREEN_READER", effect: SCREEN_READER },
    { key: "tui", when: otherThan("fullscreen"), effect: "it draws without the alternate screen; Radar reads either" },
    { key: "statusLine", effect: "it replaces the footer's hint; Radar relies on the status file and the input box" },
    { key: "showTurnDuration", when: isOff, effect: "no row marks a turn's end; Radar relies on the status file" },
    {
      key: "viewMode",
      when: otherThan("default"),
      effect: "it changes the transcript only; Radar reads the input box",
    },
    {
      key: "permissions.defaultMode",
      when: oneOf("plan"),
      effect: 'a plan ends in a dialog, where "yes" keeps edits subject to approval',
    },
    {
      key: "permissions.defaultMode",
      when: oneOf("acceptedits", "auto", "bypasspermissions", "dontask"),
      effect: UNASKED,
    },
    {
      key: "showClearContextOnPlanAccept",
      effect: 'a plan\'s dialog offers to clear the conversation, which "yes" never picks',
    },
    { key: "disableAllHooks", effect: NO_HOOKS },
    { key: "allowManagedHooksOnly", effect: NO_HOOKS },
    { key: "CLAUDE_CODE_SIMPLE", effect: NO_HOOKS },
    { key: "CLAUDE_CODE_SAFE_MODE", effect: NO_HOOKS },
    { key: "hooks.UserPromptSubmit", effect: "a hook of yours may refuse a prompt, and the receipt then says so" },
    {
      key: "defaultToAgentsView",
      effect:
        "started by hand, it may open on its list of sessions; Radar types into no list, and follows the one that you open",
    },
    { key: "disableAgentView", effect: "conversations stay in the pane's own process, which Radar follows as usual" },
    {
      key: "CLAUDE_CODE_SKIP_PROMPT_HISTORY",
      effect: "it saves no transcript, so Radar cannot resume a conversation",
      fix: "Unset it, or restart agents with --fresh.",
    },
  ],
};
