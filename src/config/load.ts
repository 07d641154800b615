import { parse, stringify, TomlError } from "smol-toml";
import * as z from "zod/mini";
import { messageOf } from "../model/errors.ts";
import { suggestion } from "../model/names.ts";
import { describeIssue } from "../protocol/issues.ts";
import { readText } from "../system/files.ts";
import { type Config, RULE, type Rule, TABLES } from "./schema.ts";

export interface Loaded {
  config: Config;
  /** Each names a key or a line. The rest of the file is in force. */
  problems: string[];
  /** The file could not be read at all, and `config` is only the defaults. */
  broken: boolean;
}

const MAX_CHARACTERS = 1 << 20;

type Table = Record<string, unknown>;

function whyUnknown(key: string, known: readonly string[]): string {
  const hint = suggestion(key, known);
  const [home] = Object.entries(TABLES).find(([, settings]) => Object.hasOwn(settings, key)) ?? [];
  return home && !hint ? `is not a setting here. It belongs under [${home}].` : `is not a setting.${hint}`;
}

/** Items of a list are counted from 1, as rules are. */
function complaint(error: z.core.$ZodError): string {
  return describeIssue(error).replace(/^\d+/, (index) => `[${Number(index) + 1}]`);
}

/** A table's keys in lower case, with a problem for each that is not known. */
function knownKeys(value: unknown, known: readonly string[], where: string, problems: string[]): Table {
  if (value === undefined) return {};
  if (typeof value !== "object" || value === null || Array.isArray(value) || value instanceof Date) {
    problems.push(`${where.slice(0, -1)} must be a table.`);
    return {};
  }
  const table: Table = {};
  for (const [key, inner] of Object.entries(value)) {
    const lower = key.toLowerCase();
    if (!known.includes(lower)) problems.push(`${where}${key} ${whyUnknown(lower, known)}`);
    else if (lower in table) problems.push(`${where}${key} is set twice, in different letter cases. Keep one.`);
    else table[lower] = inner;
  }
  return table;
}

function readRules(value: unknown, problems: string[]): Rule[] {
  if (value !== undefined && !Array.isArray(value)) problems.push("rules must be written as [[rules]] tables.");
  return (Array.isArray(value) ? value : []).flatMap((given, index) => {
    const before = problems.length;
    const where = `rules[${index + 1}].`;
    const rule = knownKeys(given, Object.keys(RULE), where, problems);
    const parsed = z.object(RULE).safeParse(rule);
    if (!parsed.success) {
      const key = String(parsed.error.issues[0]?.path[0]);
      problems.push(where + (key in rule ? describeIssue(parsed.error) : `${key} is missing.`));
    }
    // Half a rule could read a screen wrongly, so a rule with any fault is left out whole.
    return parsed.success && problems.length === before ? parsed.data : [];
  });
}

function interpret(document: Table): Loaded {
  const problems: string[] = [];
  const top = knownKeys(document, [...Object.keys(TABLES), "rules"], "", problems);
  const config: Table = {};
  for (const [name, settings] of Object.entries(TABLES)) {
    const given = knownKeys(top[name], Object.keys(settings), `${name}.`, problems);
    const table: Table = {};
    for (const [key, { schema, fallback }] of Object.entries(settings)) {
      const parsed = z.safeParse(schema, given[key] ?? fallback);
      if (!parsed.success) problems.push(`${name}.${key}${complaint(parsed.error)}`);
      table[key] = parsed.success ? parsed.data : fallback;
    }
    config[name] = table;
  }
  config.rules = readRules(top.rules, problems);
  return { config: config as Config, problems, broken: false };
}

function broken(problem: string): Loaded {
  return { config: interpret({}).config, problems: [problem], broken: true };
}

export function parseConfig(text: string): Loaded {
  if (text.length > MAX_CHARACTERS) return broken("it is over 1 MiB, which no settings file needs.");
  if (text.includes("\0")) return broken("it is not UTF-8 text. Save it as UTF-8.");
  try {
    return interpret(parse(text));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    return broken(`line ${error.line}, column ${error.column}: ${error.message.split("\n")[0]}`);
  }
}

export function loadConfig(path: string): Loaded {
  try {
    const loaded = parseConfig(readText(path) ?? "");
    return { ...loaded, problems: loaded.problems.map((problem) => `${path}: ${problem}`) };
  } catch (error) {
    return broken(messageOf(error));
  }
}

/** A file that loads back to the same settings. */
export function printConfig({ rules, ...tables }: Config): string {
  return stringify(rules.length > 0 ? { ...tables, rules } : tables);
}
