// Adds, changes and removes harnesses in the text of harness.toml.

import { isDeepStrictEqual } from "node:util";
import { removeValue, setValue } from "../../../config/toml/splice.ts";
import { RadarError } from "../../../model/errors.ts";
import { checkName, noSuch, suggestion } from "../../../model/names.ts";
import { isTable } from "../../../model/values.ts";
import { type Declarations, type Entry, profilesOf, spelling } from "../model/entries.ts";
import { KEYS } from "../model/fields.ts";
import type { Value, Values } from "../model/types.ts";
import { parseDocument, parseHarnesses } from "./parse.ts";

/** By key, and `profiles` for the memberships. Null takes a key out. */
export type Changes = Record<string, Value | null>;

type Edit = [path: string[], value: Value | null];

const isValue = (value: unknown): value is Value =>
  Array.isArray(value)
    ? value.every((item) => typeof item === "string")
    : typeof value === "string" || typeof value === "boolean" || Number.isFinite(value);

const holdsTable = (value: unknown): boolean => (Array.isArray(value) ? value.some(holdsTable) : isTable(value));

/** A harness's keys as the file has them, right or wrong. One that no field could hold is given as text. */
export function valuesOf({ name, table }: Entry, { profiles }: Declarations): Values {
  const given = KEYS.flatMap((key) => {
    const value = table[spelling(table, key) ?? key];
    return value === undefined ? [] : [[key, isValue(value) ? value : holdsTable(value) ? "{…}" : String(value)]];
  });
  return { ...Object.fromEntries(given), profiles: profilesOf(name, profiles) };
}

function entryNamed(name: string, { entries }: Declarations): Entry {
  const entry = entries.find((one) => one.name === name.normalize("NFC"));
  if (entry) return entry;
  const names = entries.map((one) => one.name);
  throw noSuch("harness", name, names, "radar harness list");
}

/** Every value by its path. A table with nothing in it says nothing. */
function leavesOf(value: unknown, path: string[] = []): [string, unknown][] {
  if (!isTable(value)) return [[JSON.stringify(path).slice(0, -1), value]];
  return Object.entries(value).flatMap(([key, inner]) => leavesOf(inner, [...path, key]));
}

/** The result is parsed again, and must differ from the original by exactly these edits. */
function applied(text: string, edits: readonly Edit[]): string {
  const expected = new Map(leavesOf(parseDocument(text)));
  let edited = text;
  try {
    for (const [path, value] of edits) {
      const place = JSON.stringify(path).slice(0, -1);
      for (const leaf of expected.keys()) if (`${leaf},`.startsWith(`${place},`)) expected.delete(leaf);
      if (value !== null) expected.set(place, value);
      edited = value === null ? removeValue(edited, path) : setValue(edited, path, value);
    }
    if (isDeepStrictEqual(new Map(leavesOf(parseDocument(edited))), expected)) return edited;
  } catch {
    // Refused below.
  }
  throw new RadarError(
    "cannot_edit",
    'That change cannot be made without touching something else in the file, so nothing was written. Make it by hand: "radar harness edit".',
  );
}

function membership(name: string, from: readonly string[], to: readonly string[], { profiles }: Declarations): Edit[] {
  const moves = [...from, ...to].filter((profile) => from.includes(profile) !== to.includes(profile));
  return [...new Set(moves)].flatMap((moved): Edit[] => {
    const profile = profiles.find((one) => one.name === moved);
    const joins = to.includes(moved);
    if (!profile) return joins ? [[["profile", checkName(moved), "harnesses"], [name]]] : [];
    if (profile.harnesses.includes(name) === joins) return [];
    const key = spelling(profile.table, "harnesses") ?? "harnesses";
    const members = profile.table[key] ?? [];
    if (!Array.isArray(members) || !isValue(members))
      throw new RadarError("bad_harness", `profiles names ${moved}, which is wrong in the file: ${profile.problem}`);
    const others = members.filter((member) => member.normalize("NFC") !== name);
    return [[[...profile.path, key], joins ? [...others, name] : others]];
  });
}

function listOf(value: Value | null | undefined): string[] {
  if (value == null || Array.isArray(value)) return value ?? [];
  throw new RadarError("bad_harness", "profiles must be a list of names.");
}

function keyEdits({ path, table }: Pick<Entry, "path" | "table">, { profiles: _, ...set }: Changes): Edit[] {
  const unknown = Object.keys(set).find((key) => !(KEYS as string[]).includes(key));
  if (unknown !== undefined)
    throw new RadarError("bad_harness", `${unknown} is not a key of a harness.${suggestion(unknown, KEYS)}`);
  const edits = KEYS.filter((key) => key in set).map(
    (key): Edit => [[...path, spelling(table, key) ?? key], set[key] ?? null],
  );
  // A table that is only implied by its keys would go with the last of them.
  return [...edits.filter(([, value]) => value !== null), ...edits.filter(([, value]) => value === null)];
}

export function addHarness(text: string, given: string, set: Changes): string {
  const name = checkName(given);
  const declarations = parseHarnesses(text, []);
  if (declarations.entries.some((entry) => entry.name === name))
    throw new RadarError("name_taken", `There is already a harness named ${name}. Choose another name.`);
  if (set.harness == null) throw new RadarError("bad_harness", "harness is missing. Name a kind of agent, or generic.");
  const edits = keyEdits({ path: ["harness", name], table: {} }, set);
  return applied(text, [...edits, ...membership(name, [], listOf(set.profiles), declarations)]);
}

/** Others' changes to the file stay. One to a key that this edit changes too refuses it. */
export function editHarness(text: string, name: string, set: Changes, was: Changes): string {
  const declarations = parseHarnesses(text, []);
  const entry = entryNamed(name, declarations);
  const now = valuesOf(entry, declarations);
  const differs = (key: string, from: Changes): boolean => !isDeepStrictEqual(now[key] ?? null, from[key] ?? null);
  const changed = Object.entries(set).filter(([key]) => key !== "profiles" && differs(key, set));
  const [clash] = changed.find(([key]) => differs(key, was)) ?? [];
  if (clash !== undefined) {
    throw new RadarError(
      "edit_conflict",
      `${clash} of ${entry.name} was changed in the file meanwhile, so nothing was written. Open it again.`,
    );
  }
  const moves =
    "profiles" in set ? membership(entry.name, listOf(was.profiles), listOf(set.profiles), declarations) : [];
  return applied(text, [...keyEdits(entry, Object.fromEntries(changed)), ...moves]);
}

export function removeHarness(text: string, name: string): string {
  const declarations = parseHarnesses(text, []);
  const entry = entryNamed(name, declarations);
  const leaves = membership(entry.name, profilesOf(entry.name, declarations.profiles), [], declarations);
  return applied(text, [[entry.path, null], ...leaves]);
}
