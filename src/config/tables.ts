// Reading one table of the settings, with a problem for whatever is wrong in it.
import type * as z from "zod/mini";
import { suggestion } from "../model/names.ts";
import { describeIssue } from "../protocol/issues.ts";
import { TABLES } from "./schema.ts";

export type Table = Record<string, unknown>;

function whyUnknown(key: string, known: readonly string[]): string {
  const hint = suggestion(key, known);
  const [home] = Object.entries(TABLES).find(([, settings]) => Object.hasOwn(settings, key)) ?? [];
  return home && !hint ? `is not a setting here. It belongs under [${home}].` : `is not a setting.${hint}`;
}

/** Items of a list are counted from 1, as rules are. */
export function complaint(error: z.core.$ZodError): string {
  return describeIssue(error)
    .replace(/^\d+/, (index) => `[${Number(index) + 1}]`)
    .replace(/([.?])\.$/, "$1");
}

/** A table's keys in lower case, with a problem for each that is not known. With no `known`, any key will do. */
export function knownKeys(value: unknown, known: readonly string[] | null, where: string, problems: string[]): Table {
  const table: Table = Object.create(null);
  if (value === undefined) return table;
  if (typeof value !== "object" || value === null || Array.isArray(value) || value instanceof Date) {
    problems.push(`${where.slice(0, -1)} must be a table.`);
    return table;
  }
  for (const [key, inner] of Object.entries(value)) {
    const lower = key.toLowerCase();
    if (known && !known.includes(lower)) problems.push(`${where}${key} ${whyUnknown(lower, known)}`);
    else if (lower in table) problems.push(`${where}${key} is set twice, in different letter cases. Keep one.`);
    else table[lower] = inner;
  }
  return table;
}
