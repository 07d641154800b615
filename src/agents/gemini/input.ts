import { join } from "node:path";
import type { AgentSetup, InputSpec, Keymap } from "../../model/input.ts";
import { neverOneKey } from "../../model/input-box.ts";
import { firstKey, keyBytes } from "../../model/key-bytes.ts";
import { listAt, textAt } from "../json.ts";
import { lookUp, readSettings } from "../settings.ts";
import { geminiHome, geminiSettings } from "./settings.ts";

function keymap({ env, cwd }: AgentSetup): Keymap {
  const file = join(geminiHome(env), "keybindings.json");
  const entries = listAt(readSettings(file)).map((entry) => ({
    command: textAt(entry, "command") ?? "",
    keys: [textAt(entry, "key") ?? [], listAt(entry, "keys")].flat().map(String),
  }));
  // An entry adds keys to a command, or with a minus sign takes them away.
  const keysOf = (wanted: string, defaults: string[]): string[] => {
    const held = new Map(defaults.map((key) => [keyBytes(key), key]));
    for (const { command, keys } of entries) {
      if (command === wanted) for (const key of keys) held.set(keyBytes(key), key);
      if (command === `-${wanted}`) for (const key of keys) held.delete(keyBytes(key));
    }
    return [...held.values()];
  };

  // It tries a line break before it tries to submit.
  const newline = keysOf("input.newline", []).map(keyBytes);
  const submit = keysOf("input.submit", ["enter"]).filter((key) => !newline.includes(keyBytes(key)));
  const tabIsTaken = entries.some(
    ({ command, keys }) => /^(?!-|input\.queueMessage$)/.test(command) && keys.map(keyBytes).includes("\t"),
  );
  const hasTab = keysOf("input.queueMessage", ["tab"]).map(keyBytes).includes("\t") && !tabIsTaken;
  const onCompletion = lookUp(geminiSettings.layers(env, cwd), "tools.shell.backgroundCompletionBehavior")?.value;
  return {
    submit: [
      ...(hasTab ? [{ bytes: "\t", safe: true, onlyAtWork: true, onlyPrompts: true }] : []),
      ...firstKey(submit).map((bytes) => ({ bytes, safe: false })),
    ],
    // A turn listens for the key itself, whatever is bound.
    interrupt: ["\x1b"],
    backgroundWakes: onCompletion === "inject" || onCompletion === "notify",
    file,
  };
}

/** It replaces each @word with a path, and adds that file and what hooks have to say. */
export const withoutReferences = (text: string): string =>
  (text.split(/--- Content from referenced files ---|<hook_context>/)[0] ?? "").replace(/\\?@\S*/g, "");

export const geminiInput: InputSpec = {
  // An Enter that follows a paste too closely is taken for part of it. Several that come close together each send it.
  enterPauseMs: 80,
  keymap,
  forBox: neverOneKey,
  comparable: withoutReferences,
};
