import { parse, stringify, TomlError } from "smol-toml";
import * as z from "zod/mini";
import { messageOf } from "../model/errors.ts";
import { readText } from "../system/files.ts";
import { ANIMATIONS } from "./appearance.ts";
import { printKeys, readKeys } from "./keys/settings.ts";
import { type Config, OPEN_TABLES, RULE, type Rule, TABLES } from "./schema.ts";
import { complaint, knownKeys, type Table } from "./tables.ts";

export interface Loaded {
  config: Config;
  /** Each names a key or a line. The rest of the file is in force. */
  problems: string[];
  /** The file could not be read at all, and `config` is only the defaults. */
  broken: boolean;
}

const MAX_CHARACTERS = 1 << 20;
const MAX_BYTES = 4 * MAX_CHARACTERS;

function readOpenTable(name: keyof typeof OPEN_TABLES, value: unknown, problems: string[]): Table {
  const { schema, fallback } = OPEN_TABLES[name];
  const given = Object.entries(knownKeys(value, null, `${name}.`, problems)).filter(([key, inner]) => {
    const { error } = z.safeParse(schema, inner);
    if (error) problems.push(`${name}.${key}${complaint(error)}`);
    return !error;
  });
  return { ...fallback, ...Object.fromEntries(given) };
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
      problems.push(where + (key in rule ? complaint(parsed.error) : `${key} is missing.`));
    }
    // Half a rule could read a screen wrongly, so a rule with any fault is left out whole.
    return parsed.success && problems.length === before ? parsed.data : [];
  });
}

function interpret(document: Table): Loaded {
  const problems: string[] = [];
  const top = knownKeys(document, [...Object.keys({ ...TABLES, ...OPEN_TABLES }), "keys", "rules"], "", problems);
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
  for (const name of ["brands", "processes"] as const) config[name] = readOpenTable(name, top[name], problems);
  config.keys = readKeys(top.keys, problems);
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
    const loaded = parseConfig(readText(path, MAX_BYTES) ?? "");
    return { ...loaded, problems: loaded.problems.map((problem) => `${path}: ${problem}`) };
  } catch (error) {
    return broken(messageOf(error));
  }
}

const ANIMATIONS_NOTE = `# Animations: ${Object.keys(ANIMATIONS).join(", ")}`;

/** A file that loads back to the same settings. */
export function printConfig({ rules, keys, ...tables }: Config): string {
  const settings = stringify(tables).replace(/^\[appearance\]$/m, (header) => `${ANIMATIONS_NOTE}\n${header}`);
  return [settings, printKeys(keys), rules.length > 0 ? stringify({ rules }) : ""]
    .map((part) => part.trim())
    .join("\n\n");
}
