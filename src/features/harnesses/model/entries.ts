// What a parsed harness.toml declares. A fault fails its own entry and no other.

import type { ZodMiniType } from "zod/mini";
import type { Table } from "../../../config/toml/parse.ts";
import { type Fault as TableFault, validKeys } from "../../../config/toml/tables.ts";
import { messageOf } from "../../../model/errors.ts";
import { checkName, suggestion } from "../../../model/names.ts";
import { isTable } from "../../../model/values.ts";
import { type Declared, GENERIC, hasPrompt, KEYS } from "./fields.ts";
import { harnessShape, profileShape, schemaOf } from "./schema.ts";
import type { RestartPolicy } from "./types.ts";

export interface Fault {
  key: string;
  /** A sentence that starts with the key. */
  message: string;
}

export interface Entry {
  name: string;
  /** Where its table is, with each key as it is spelt in the file. */
  path: string[];
  table: Table;
  declared: Declared;
  faults: Fault[];
  warnings: string[];
}

export interface ProfileEntry {
  name: string;
  path: string[];
  table: Table;
  description: string | null;
  harnesses: string[];
  autostart: boolean;
  problem: string | null;
}

export interface Declarations {
  entries: Entry[];
  profiles: ProfileEntry[];
  warnings: string[];
}

/** A key as the table spells it. */
export function spelling(table: Table, key: string): string | undefined {
  return Object.keys(table).find((given) => given.toLowerCase() === key);
}

export const isOneShot = (declared: Declared): boolean => hasPrompt(declared) || declared.schedule !== undefined;

export function restartOf(declared: Declared): RestartPolicy {
  return (declared.restart as RestartPolicy | undefined) ?? (isOneShot(declared) ? "no" : "always");
}

const whyUnknown = (key: string, known: string[]): string =>
  `is not a key that Radar knows. It is kept, and has no effect.${suggestion(key, known)}`;

/** An unknown key is no fault: it may be another program's. */
function readKeys(
  table: Table,
  shape: Record<string, ZodMiniType>,
): { values: Table; faults: Fault[]; unknown: string[] } {
  const found: TableFault[] = [];
  const values = validKeys(shape, whyUnknown, table, [], found);
  const faults: Fault[] = [];
  const unknown: string[] = [];
  for (const { path, message } of found) {
    const key = String(path[0]).toLowerCase();
    if (Object.hasOwn(shape, key)) faults.push({ key, message: `${key} ${message}` });
    else unknown.push(`${String(path[0])} ${message}`);
  }
  return { values, faults, unknown };
}

function conflicts(declared: Declared, profiles: readonly string[]): Fault[] {
  const { harness, args = [], prompt, prompt_file, schedule, enabled, restart } = declared;
  const scheduled = schedule !== undefined;
  const rules: [broken: boolean, key: string, why: string][] = [
    [prompt !== undefined && prompt_file !== undefined, "prompt_file", "does not go with prompt. Keep one."],
    [hasPrompt(declared) && args.length > 0, "args", "does not go with a prompt, which makes its own command line."],
    [
      hasPrompt(declared) && harness === GENERIC,
      prompt === undefined ? "prompt_file" : "prompt",
      'needs an agent, and generic runs sh. Name one, or write args = ["-c", "…"].',
    ],
    [scheduled && enabled === true, "enabled", "does not go with schedule, which starts it. Remove one."],
    [
      scheduled && (restart === "always" || restart === "unless-stopped"),
      "restart",
      `= "${restart}" does not go with schedule: the next scheduled run is the retry.`,
    ],
    [scheduled && profiles.length > 0, "schedule", `does not go with a profile. Take it out of ${profiles[0]}.`],
  ];
  return rules.flatMap(([broken, key, why]) => (broken ? { key, message: `${key} ${why}` } : []));
}

function idleKeys(declared: Declared): string[] {
  const { tmux_socket, backend, catch_up, schedule, max_turns, quiet, restart } = declared;
  const rules: [idle: boolean, key: string, condition: string][] = [
    [tmux_socket !== undefined && backend !== "tmux", "tmux_socket", 'without backend = "tmux"'],
    [!!catch_up && schedule === undefined, "catch_up", "without schedule"],
    [!!max_turns && !hasPrompt(declared), "max_turns", "without a prompt"],
    [quiet !== undefined && !hasPrompt(declared), "quiet", "without a prompt"],
    [
      restart === "on-failure" && schedule !== undefined,
      "restart",
      "with schedule: the next scheduled run is the retry",
    ],
  ];
  return rules.flatMap(([idle, key, condition]) => (idle ? `${key} has no effect ${condition}.` : []));
}

function nameFaults(name: string): Fault[] {
  try {
    checkName(name);
    return [];
  } catch (error) {
    return [{ key: "name", message: messageOf(error) }];
  }
}

/** One harness. `profiles` are those that it is in. */
export function readEntry(
  name: string,
  table: Table,
  kinds: readonly string[],
  profiles: readonly string[],
): Omit<Entry, "path"> {
  const { values, faults, unknown } = readKeys(table, {
    ...harnessShape(),
    harness: schemaOf({ type: "text", choices: kinds }),
  });
  const declared = values as Declared;
  if (spelling(table, "harness") === undefined) {
    const retired = spelling(table, "cmd") ?? spelling(table, "agent");
    const way = `Add harness = "claude", or "generic" with args = ["-c", "…"]${retired ? `, in place of ${retired}` : ""}.`;
    faults.push({ key: "harness", message: `harness is missing. ${way}` });
  }
  return {
    name,
    table,
    declared,
    faults: [...nameFaults(name), ...faults, ...conflicts(declared, profiles)],
    warnings: [...unknown, ...idleKeys(declared)],
  };
}

interface Found {
  name: string;
  path: string[];
  value: unknown;
}

function readProfile({ name, path, value }: Found, known: readonly string[], warnings: string[]): ProfileEntry {
  const table = isTable(value) ? value : {};
  const { values, faults, unknown } = readKeys(table, profileShape());
  warnings.push(...unknown.map((warning) => `profile ${name}: ${warning}`));
  const harnesses = [...new Set(((values.harnesses ?? []) as string[]).map((member) => member.normalize("NFC")))];
  const stranger = harnesses.find((member) => !known.includes(member));
  const problems = [
    ...(isTable(value) ? [] : ["It must be a table, with harnesses = […] in it."]),
    ...faults.map(({ message }) => message),
    ...(stranger === undefined
      ? []
      : [`harnesses names ${JSON.stringify(stranger)}, which is not a harness.${suggestion(stranger, known)}`]),
  ];
  const description = (values.description as string | undefined) ?? null;
  return { name, path, table, description, harnesses, autostart: !!values.autostart, problem: problems[0] ?? null };
}

/** The older spelling is a bare `[name]`. Tables of other programs' settings are not that. */
function isBareHarness(key: string, value: unknown): boolean {
  const marks = [...KEYS, "cmd", "agent"].filter((mark) => mark !== "enabled" && mark !== "description");
  return isTable(value) && key !== "daemon" && key !== "server" && marks.some((mark) => spelling(value, mark));
}

export function readDeclarations(document: Table, kinds: readonly string[]): Declarations {
  const found = { harness: [] as Found[], profile: [] as Found[] };
  const warnings: string[] = [];
  for (const [key, value] of Object.entries(document)) {
    const group = key.toLowerCase();
    if ((group === "harness" || group === "profile") && isTable(value)) {
      for (const [name, inner] of Object.entries(value))
        found[group].push({ name: name.normalize("NFC"), path: [key, name], value: inner });
    } else if (isBareHarness(group, value)) found.harness.push({ name: key.normalize("NFC"), path: [key], value });
    else warnings.push(`${key} is neither a [harness.NAME] nor a [profile.NAME]. It is kept, and has no effect.`);
  }

  const names = found.harness.map(({ name }) => name);
  const profiles = found.profile.map((one) => readProfile(one, names, warnings));
  const entries = new Map<string, Entry>();
  for (const { name, path, value } of found.harness) {
    const table = isTable(value) ? value : {};
    const entry = entries.get(name) ?? { ...readEntry(name, table, kinds, profilesOf(name, profiles)), path };
    const refuse = (message: string): number => entry.faults.unshift({ key: "name", message });
    if (entries.has(name)) refuse(`${name} is declared twice. Keep one.`);
    else if (!isTable(value)) refuse(`${path.join(".")} must be one table, written [harness.NAME].`);
    const [inner] = Object.entries(table).find(([, sub]) => isTable(sub) && spelling(sub, "harness")) ?? [];
    if (inner) refuse(`A name with a dot needs quotes: [harness."${name}.${inner}"].`);
    entries.set(name, entry);
  }
  return { entries: [...entries.values()], profiles, warnings };
}

export function profilesOf(harness: string, profiles: readonly ProfileEntry[]): string[] {
  return profiles.filter(({ harnesses }) => harnesses.includes(harness)).map(({ name }) => name);
}
