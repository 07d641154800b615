import { join } from "node:path";
import { parse } from "smol-toml";
import { fileLayer, isOff, KEY_BINDINGS, oneOf, otherThan, type SettingsSpec } from "../settings.ts";
import { foldersDownTo } from "../settings-file.ts";
import { codexHome } from "./rollouts.ts";

const UNASKED = "it decides some or all permissions by itself, and Radar shows only those that it asks for";

export const codexSettings: SettingsSpec = {
  layers(env, cwd) {
    // The usual home lies above most projects, and is no project's.
    const homes = [codexHome(env), join(env.HOME ?? "", ".codex")];
    const project = foldersDownTo(cwd)
      .map((folder) => join(folder, ".codex"))
      .filter((folder) => !homes.includes(folder));
    return ["/etc/codex", codexHome(env), ...project].map((folder) => fileLayer(join(folder, "config.toml"), parse));
  },
  known: [
    { ...KEY_BINDINGS, key: "tui.keymap" },
    { key: "tui.vim_mode_default", effect: "Radar pastes prompts, and presses Esc until the turn has ended" },
    { key: "tui.alternate_screen", when: oneOf("never"), effect: "it draws inline; Radar reads either layout" },
    { key: "NO_COLOR", effect: "its input box has no rules around it; Radar reads either layout" },
    { key: "tui.animations", when: isOff, effect: "no spinner turns; Radar goes by the transcript" },
    { key: "tui.status_line", when: Array.isArray, effect: "the footer changes; Radar goes by the transcript" },
    { key: "tui.terminal_title", when: Array.isArray, effect: "the title may show no state; Radar goes without it" },
    { key: "approval_policy", when: oneOf("never"), effect: UNASKED },
    { key: "sandbox_mode", when: oneOf("danger-full-access"), effect: UNASKED },
    { key: "approvals_reviewer", when: otherThan("user"), effect: UNASKED },
    { key: "features.hooks", when: isOff, effect: "no hooks run; Radar goes by the transcript and the screen" },
    {
      key: "features.daemon_auto_start",
      when: isOff,
      effect: "it starts no shared server, so Radar reads each one's transcript from its own process",
    },
  ],
};
