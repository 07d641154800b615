// Agents' own settings: how they are read, and which of them change how Radar reads or drives an agent.

import { dirname } from "node:path";
import { attempt } from "../model/values.ts";
import { readText } from "../system/files.ts";
import type { Env } from "../system/paths.ts";
import { field } from "./json.ts";
import { parseJsonc } from "./parsers.ts";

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

export const UNASKED = "it decides some or all permissions by itself, and Radar shows only those that it asks for";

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

/** A file may be missing or broken. The agent then goes by its defaults, and so does Radar. */
export function readSettings(path: string, parser: (text: string) => unknown = parseJsonc): unknown {
  return attempt(() => parser(readText(path) ?? "")) ?? undefined;
}

/** From the root down to this folder: the order in which a project's settings override one another. */
export function foldersDownTo(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [...foldersDownTo(dirname(folder)), folder];
}

export function fileLayer(source: string, parser?: (text: string) => unknown): Layer {
  return { source, values: readSettings(source, parser) };
}

/** A file that holds nothing but key bindings. */
export function bindingsLayer(source: string, ...path: string[]): Layer {
  return { source, values: { [KEY_BINDINGS.key]: field(readSettings(source), ...path) } };
}

/** The value in the last layer that has this key. */
export function lookUp(layers: readonly Layer[], key: string): { source: string; value: unknown } | undefined {
  return layers
    .map(({ source, values }) => ({ source, value: field(values, ...key.split(".")) }))
    .findLast(({ value }) => value !== undefined);
}

export function settingsInForce({ layers, known }: SettingsSpec, env: Env, cwd: string): SettingInForce[] {
  const all = [...layers(env, cwd), { source: "the environment", values: env }];
  return known.flatMap((setting) => {
    const found = lookUp(all, setting.key);
    return found && (setting.when ?? isOn)(found.value) ? { ...setting, ...found } : [];
  });
}
