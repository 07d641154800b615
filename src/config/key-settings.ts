// The [keys] tables of config.toml.
import * as z from "zod/mini";
import { CONTEXTS, DEFAULT_KEYS, type KeyContext, PRESETS } from "./keys/defaults.ts";
import { type KeySettings, keymapOf, PAIRED, type Preset } from "./keys/keymap.ts";
import { keyName } from "./keys/names.ts";
import { notASetting, word } from "./schema.ts";
import { each, type Fault, validKeys } from "./toml/tables.ts";

const MAX_KEYS = 16;

function readKey(given: unknown, context: KeyContext, action: string): string | null {
  if (typeof given !== "string") return null;
  const words = given.trim() === "" ? [given] : given.trim().split(/\s+/);
  if (words.length > (PAIRED.includes(context) && action !== "leader" ? 2 : 1)) return null;
  const names = words.map((one, index) =>
    index < words.length - 1 && /^leader$/i.test(one) ? "leader" : keyName(one),
  );
  return names.includes(null) ? null : names.join(" ");
}

/** One key, or a list of them. */
function keysOf(context: KeyContext, action: string): z.ZodMiniType<string[]> {
  return z.transform((input: unknown, { issues }) => {
    const listed = [input].flat();
    const names = listed.slice(0, MAX_KEYS).map((key) => readKey(key, context, action));
    const refuse = (message: string): number => issues.push({ code: "custom", input, message });
    if (listed.length > MAX_KEYS) refuse(`has over ${MAX_KEYS} keys.`);
    else if (names.includes(null)) {
      const wrong = JSON.stringify(listed[names.indexOf(null)]);
      refuse(`: ${wrong} is not a key. Give one character, or a name such as "enter" or "ctrl-k".`);
    }
    return names as string[];
  });
}

export function readKeys(value: unknown, faults: Fault[]): KeySettings {
  const shape = { preset: word(Object.keys(PRESETS) as Preset[]), ...each(CONTEXTS, z.unknown()) };
  const given = validKeys(shape, notASetting, value, ["keys"], faults);
  const settings: KeySettings = { preset: given.preset ?? "radar" };
  for (const context of CONTEXTS.filter((one) => one in given)) {
    const actions = Object.fromEntries(DEFAULT_KEYS[context].map(({ action }) => [action, keysOf(context, action)]));
    const bound = validKeys(actions, notASetting, given[context], ["keys", context], faults);
    if (Object.keys(bound).length > 0) settings[context] = bound as Record<string, string[]>;
  }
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
