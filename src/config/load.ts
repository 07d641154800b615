import { stringify } from "smol-toml";
import * as z from "zod/mini";
import { messageOf } from "../model/errors.ts";
import { readText } from "../system/files.ts";
import { ANIMATIONS } from "./appearance.ts";
import { printKeys, readKeys } from "./key-settings.ts";
import { keymapOf } from "./keys/keymap.ts";
import { type Config, notASetting, OPEN_TABLES, RULE, type Rule, TABLES } from "./schema.ts";
import { parseToml, type Table } from "./toml/parse.ts";
import { check, each, type Fault, sentence, validKeys } from "./toml/tables.ts";

export interface Loaded {
  config: Config;
  /** Each names a key or a line. The rest of the file is in force. */
  problems: string[];
  /** The file could not be read at all, and `config` is only the defaults. */
  broken: boolean;
}

const MAX_CHARACTERS = 1 << 20;
const MAX_BYTES = 4 * MAX_CHARACTERS;

const TOP = {
  ...each([...Object.keys({ ...TABLES, ...OPEN_TABLES }), "keys"], z.unknown()),
  rules: z.array(z.unknown(), "must be written as [[rules]] tables."),
};

function interpret(document: Table): Loaded {
  const faults: Fault[] = [];
  const top: Table = validKeys(TOP, notASetting, document, [], faults);
  const config: Table = {};
  for (const [name, settings] of Object.entries(TABLES)) {
    const column = <K extends "schema" | "fallback">(part: K) =>
      Object.fromEntries(Object.entries(settings).map(([key, setting]) => [key, setting[part]]));
    config[name] = { ...column("fallback"), ...validKeys(column("schema"), notASetting, top[name], [name], faults) };
  }
  for (const [name, schema] of Object.entries(OPEN_TABLES)) {
    const keys = Object.keys(top[name] ?? {}).map((key) => key.toLowerCase());
    config[name] = validKeys(each(keys, schema), notASetting, top[name], [name], faults);
  }
  const keys = readKeys(top.keys, faults);
  const rules = ((top.rules ?? []) as unknown[]).flatMap((given, index): Rule[] => {
    const result = check(RULE, given, ["rules", index]);
    if ("value" in result) return [result.value];
    faults.push(result);
    return [];
  });
  const problems = [...faults.map(sentence), ...keymapOf(keys).clashes];
  return { config: { ...config, keys, rules } as Config, problems, broken: false };
}

function broken(problem: string): Loaded {
  return { config: interpret({}).config, problems: [problem], broken: true };
}

export function parseConfig(text: string): Loaded {
  if (text.length > MAX_CHARACTERS) return broken("it is over 1 MiB, which no settings file needs.");
  try {
    return interpret(parseToml(text, (problem) => new Error(problem)));
  } catch (error) {
    return broken(messageOf(error));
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
