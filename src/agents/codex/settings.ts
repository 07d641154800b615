import { dirname, join } from "node:path";
import { parse } from "smol-toml";
import type { Env } from "../../system/paths.ts";
import {
  fileLayer,
  foldersDownTo,
  isOff,
  KEY_BINDINGS,
  type Layer,
  oneOf,
  otherThan,
  type SettingsSpec,
  UNASKED,
} from "../settings.ts";

export const codexHome = (env: Env): string => env.CODEX_HOME || join(env.HOME ?? "", ".codex");

/** Every config.toml that applies in this directory, with those of these profiles. */
export function configLayers(env: Env, cwd: string, profiles: readonly string[] = []): Layer[] {
  const home = codexHome(env);
  const project = foldersDownTo(cwd).map((folder) => join(folder, ".codex"));
  return [
    "/etc/codex/config.toml",
    join(home, "config.toml"),
    ...profiles.map((name) => join(home, `${name}.config.toml`)),
    ...project.flatMap((folder) => (folder === home ? [] : join(folder, "config.toml"))),
  ].map((path) => fileLayer(path, parse));
}

export const codexSettings: SettingsSpec = {
  // The usual home lies above most projects, and is no project's.
  layers(env, cwd) {
    const usual = join(env.HOME ?? "", ".codex");
    return configLayers(env, cwd).filter(({ source }) => usual === codexHome(env) || dirname(source) !== usual);
  },
  known: [
    { ...KEY_BINDINGS, key: "tui.keymap" },
    { key: "tui.vim_mode_default", effect: "Radar pastes prompts, and presses Esc until the turn has ended" },
    { key: "tui.alternate_screen", when: oneOf("never"), effect: "it draws inline; Radar reads either layout" },
    { key: "NO_COLOR", effect: "its input box has no rules around it; Radar reads either layout" },
    { key: "tui.animations", when: isOff, effect: "no spinner turns; Radar relies on the transcript" },
    { key: "tui.status_line", when: Array.isArray, effect: "the footer changes; Radar relies on the transcript" },
    { key: "tui.terminal_title", when: Array.isArray, effect: "the title may show no state; Radar does not need it" },
    { key: "approval_policy", when: oneOf("never"), effect: UNASKED },
    { key: "sandbox_mode", when: oneOf("danger-full-access"), effect: UNASKED },
    { key: "approvals_reviewer", when: otherThan("user"), effect: UNASKED },
    { key: "features.hooks", when: isOff, effect: "no hooks run; Radar relies on the transcript and the screen" },
    {
      key: "features.daemon_auto_start",
      when: isOff,
      effect: "it starts no shared server, so Radar reads each one's transcript from its own process",
    },
  ],
};
