// The [keys] tables of config.toml.
import { safeParse } from "zod/mini";
import { word } from "../schema.ts";
import { complaint, knownKeys } from "../tables.ts";
import { DEFAULT_KEYS, PRESETS } from "./defaults.ts";
import { CONTEXTS, type Context, type KeySettings, keymapOf, PAIRED, type Preset } from "./keymap.ts";
import { keyName } from "./names.ts";

const MAX_KEYS = 16;

function readKey(given: unknown, context: Context, action: string): string | null {
  if (typeof given !== "string") return null;
  const words = given.trim() === "" ? [given] : given.trim().split(/\s+/);
  if (words.length > (PAIRED.includes(context) && action !== "leader" ? 2 : 1)) return null;
  const names = words.map((one, index) =>
    index < words.length - 1 && /^leader$/i.test(one) ? "leader" : keyName(one),
  );
  return names.includes(null) ? null : names.join(" ");
}

export function readKeys(value: unknown, problems: string[]): KeySettings {
  const given = knownKeys(value, ["preset", ...CONTEXTS], "keys.", problems);
  const preset = safeParse(word(Object.keys(PRESETS) as Preset[]), given.preset ?? "radar");
  if (preset.error) problems.push(`keys.preset${complaint(preset.error)}`);
  const settings: KeySettings = { preset: preset.data ?? "radar" };
  for (const context of CONTEXTS) {
    const actions = DEFAULT_KEYS[context].map(({ action }) => action);
    for (const [action, keys] of Object.entries(knownKeys(given[context], actions, `keys.${context}.`, problems))) {
      const listed = [keys].flat();
      const names = listed.slice(0, MAX_KEYS).map((key) => readKey(key, context, action));
      const where = `keys.${context}.${action}`;
      if (listed.length > MAX_KEYS) problems.push(`${where} has over ${MAX_KEYS} keys.`);
      else if (names.includes(null)) {
        const wrong = JSON.stringify(listed[names.indexOf(null)]);
        problems.push(`${where}: ${wrong} is no key. Give one character, or a name such as "enter" or "ctrl-k".`);
      } else settings[context] = { ...settings[context], [action]: names as string[] };
    }
  }
  problems.push(...keymapOf(settings).clashes);
  return settings;
}

/** What the user has not set is a comment, so that a copy of this still follows the preset. */
export function printKeys(settings: KeySettings): string {
  const { keymap } = keymapOf({ preset: settings.preset });
  const tables = CONTEXTS.map((context) => {
    const lines = keymap[context].map(({ action, keys }) => {
      const own = settings[context]?.[action];
      return `${own ? "" : "# "}${action} = [${(own ?? keys).map((key) => JSON.stringify(key)).join(", ")}]`;
    });
    return [`[keys.${context}]`, ...lines].join("\n");
  });
  return [`[keys]\npreset = "${settings.preset}"`, ...tables].join("\n\n");
}
