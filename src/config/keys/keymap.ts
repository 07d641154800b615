// The keys in force: the defaults, then a preset, then the user's own.
import type { Intent } from "../../model/hop.ts";
import type { RibbonFacts } from "../../model/ribbon.ts";
import type { Binding, Remapping } from "./binding.ts";
import { type ActionIn, CONTEXTS, DEFAULT_KEYS, type KeyContext, PRESETS, YIELDING } from "./defaults.ts";
import { keyLabel } from "./names.ts";

export type Keymap = { readonly [C in KeyContext]: readonly Binding<ActionIn<C>>[] };
export type Preset = keyof typeof PRESETS;
export type KeySettings = { preset: Preset } & Partial<Record<KeyContext, Remapping[string]>>;

/** While an agent has the screen, a binding may take two keys in a row. */
export const PAIRED: readonly KeyContext[] = ["attached", "read_only"];

/** One key cannot both act and begin a pair. */
const overlap = (a: string, b: string): boolean => a === b || a.startsWith(`${b} `) || b.startsWith(`${a} `);

/** The keys of these pages are tried before those of `details`. */
const PAGES: readonly string[] = ["changes", "conversation"];

/** The context's yielding defaults for which the user has another use. */
function givenWay(settings: KeySettings, context: KeyContext): string[] {
  const boundIn = (one: KeyContext): string[] => Object.values(settings[one] ?? {}).flat();
  const beneath = PAGES.includes(context) ? boundIn("details") : [];
  const bound = [
    ...boundIn(context),
    ...boundIn("global"),
    ...beneath.filter((key) => !actionFor(DEFAULT_KEYS.details, key)),
  ];
  return bound.filter((key) => YIELDING[context]?.split(" ").includes(key));
}

/** A key that two actions claim goes to the one that the user named, or to the first, and is reported. */
export function keymapOf(settings: KeySettings): { keymap: Keymap; clashes: string[] } {
  const preset: Remapping = PRESETS[settings.preset];
  const keymap: Partial<Record<KeyContext, Binding[]>> = {};
  const clashes: string[] = [];
  for (const context of CONTEXTS) {
    const own = settings[context] ?? {};
    const taken = givenWay(settings, context);
    const bindings = DEFAULT_KEYS[context].map((binding: Binding) => ({
      ...binding,
      keys:
        own[binding.action] ?? preset[context]?.[binding.action] ?? binding.keys.filter((key) => !taken.includes(key)),
    }));
    keymap[context] = bindings;
    if (!settings[context] && !settings.global) continue;
    const claims = (context === "attached" || context === "global" ? [] : (keymap.global ?? [])).flatMap(
      ({ action, keys }) => keys.map((key) => ({ key, by: `keys.global.${action}` })),
    );
    for (const binding of bindings.toSorted((a, b) => Number(b.action in own) - Number(a.action in own))) {
      const by = `keys.${context}.${binding.action}`;
      binding.keys = [...new Set(binding.keys)].filter((key) => {
        const rival = claims.find((claim) => overlap(claim.key, key));
        if (rival) clashes.push(`${by} and ${rival.by} clash on "${key}", which goes to the latter. Remap one.`);
        else claims.push({ key, by });
        return !rival;
      });
    }
  }
  return { keymap: keymap as Keymap, clashes };
}

export function actionFor<Action extends string>(
  bindings: readonly Binding<Action>[],
  key: string,
): Action | undefined {
  const action = bindings.find((binding) => binding.keys.includes(key))?.action;
  // Enter arrives as a line feed if it was typed before the terminal was taken.
  return action ?? (key === "ctrl-j" ? actionFor(bindings, "enter") : undefined);
}

export function keysOf<C extends KeyContext>(keymap: Keymap, context: C, action: ActionIn<C>): readonly string[] {
  return (keymap[context] as readonly Binding[]).find((binding) => binding.action === action)?.keys ?? [];
}

/** The key to name when telling the user how to do something from the tree. */
export function keyFor(keymap: Keymap, action: ActionIn<"tree">): string {
  return keyLabel(keysOf(keymap, "tree", action)[0] ?? "(no key)");
}

/** Every binding of an attached agent, with each leader spelled out. */
export function attachedKeys(keymap: Keymap): {
  leaders: readonly string[];
  bindings: { keys: string[]; intent: Intent }[];
} {
  const leaders = keysOf(keymap, "attached", "leader");
  const spelled = ([first = "", ...second]: string[]): string[][] =>
    (first === "leader" ? leaders : [first]).map((key) => [key, ...second]);
  const bindings = keymap.attached.flatMap(({ action: intent, keys }) =>
    intent === "leader" ? [] : keys.flatMap((one) => spelled(one.split(" "))).map((keys) => ({ keys, intent })),
  );
  return { leaders, bindings };
}

/** A binding as it is shown. Another tmux around this terminal would take `Ctrl-b` for itself. */
export function attachedLabel(keymap: Keymap, keys: string | undefined, nested: boolean): string {
  const leaders = keysOf(keymap, "attached", "leader");
  const leader = leaders.find((key) => !nested || key !== "ctrl-b") ?? leaders[0] ?? "";
  return keyLabel(keys?.replace(/^leader/, () => leader) ?? "");
}

export function ribbonKeys(keymap: Keymap, nested: boolean): RibbonFacts["keys"] {
  const label = (intent: ActionIn<"attached">): string =>
    attachedLabel(keymap, keysOf(keymap, "attached", intent)[0], nested);
  return { back: label("back"), next_urgent: label("next_urgent"), help: label("help") };
}
