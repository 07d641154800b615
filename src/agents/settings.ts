// The settings of an agent that change how Radar reads or drives it, for `radar doctor`.
import type { Env } from "../system/paths.ts";
import { field } from "./json.ts";
import { readSettings } from "./settings-file.ts";

export interface Setting {
  /** Its path in a layer, with dots, or the name of a variable. */
  key: string;
  /** The values that change something. Without this, any that switches it on. */
  when?(value: unknown): boolean;
  /** What it changes, and what Radar does about it. */
  effect: string;
  /** Given only if something of Radar's does not work with it. */
  fix?: string;
}

export interface Layer {
  source: string;
  values: unknown;
}

export interface SettingsSpec {
  /** A later one overrides an earlier one. */
  layers(env: Env, cwd: string): Layer[];
  known: readonly Setting[];
}

export interface SettingInForce extends Setting {
  value: unknown;
  source: string;
}

export const KEY_BINDINGS: Setting = {
  key: "keybindings",
  effect: "Radar reads them, and presses your keys to send a prompt and to interrupt",
};

export const isOff = (value: unknown): boolean => value === false;

export const oneOf =
  (...wanted: string[]) =>
  (value: unknown): boolean =>
    wanted.includes(String(value).toLowerCase());

export const otherThan =
  (usual: string) =>
  (value: unknown): boolean =>
    value !== usual;

function isOn(value: unknown): boolean {
  if (typeof value === "object") return Object.keys(value ?? {}).length > 0;
  return !/^(|0|false|no|off)$/i.test(String(value));
}

export function fileLayer(source: string, parser?: (text: string) => unknown): Layer {
  return { source, values: readSettings(source, parser) };
}

/** A file that holds nothing but key bindings. */
export function bindingsLayer(source: string, ...path: string[]): Layer {
  return { source, values: { [KEY_BINDINGS.key]: field(readSettings(source), ...path) } };
}

export function settingsInForce({ layers, known }: SettingsSpec, env: Env, cwd: string): SettingInForce[] {
  const all = [...layers(env, cwd), { source: "the environment", values: env }];
  return known.flatMap((setting) => {
    const found = all
      .map(({ source, values }) => ({ source, value: field(values, ...setting.key.split(".")) }))
      .findLast(({ value }) => value !== undefined);
    return found && (setting.when ?? isOn)(found.value) ? { ...setting, ...found } : [];
  });
}
