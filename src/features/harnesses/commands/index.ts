import { resolve } from "node:path";
import { DRIVEN } from "../../../agents/summary.ts";
import {
  argument,
  type CommandSet,
  command,
  flag,
  type Input,
  integer,
  option,
  optionalArgument,
  REQUEST_ID,
  repeated,
  request,
  rest,
  usageError,
} from "../../../commands/command.ts";
import { plainLines } from "../../../commands/format/agent.ts";
import { plural } from "../../../model/words.ts";
import { resolvePaths } from "../../../system/paths.ts";
import { sanitise } from "../../../terminal/text.ts";
import { HARNESS_KINDS } from "../kinds.ts";
import { FIELDS, type Field, KEYS } from "../model/fields.ts";
import type { Values } from "../model/types.ts";
import { harnessProblems, harnessWarnings } from "../words.ts";
import { harnessSheet, harnessTable, profileTable } from "./format.ts";

const HARNESS = argument("NAME", "a harness's name");

const list = command({
  name: "harness list",
  summary: "List the harnesses, and what is wrong in harness.toml",
  access: "read",
  input: {},
  async run(_input, { daemon, note }) {
    const json = await daemon.call("radar.harness.list", {});
    for (const line of [...harnessProblems(json), ...harnessWarnings(json)]) note(line);
    const none = `No harnesses yet. Declare one with "radar harness add", or in ${json.file.path}`;
    return { json, text: json.harnesses.length > 0 ? harnessTable(json.harnesses) : sanitise(none) };
  },
});

const get = command({
  name: "harness get",
  summary: "Show a harness's keys, its state and how its runs ended",
  example: "nightly",
  access: "read",
  input: { harness: HARNESS },
  run: request("radar.harness.get", harnessSheet),
});

/** `harness` and `args` are the command's arguments. */
const FLAGGED = KEYS.filter((key) => key !== "harness" && key !== "args");
const camel = (key: string): string => key.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());

function inputFor(key: string, { type, help, choices, absent }: Field): [string, Input] {
  if (type === "boolean")
    return absent === "true"
      ? [camel(`no_${key}`), flag(`the opposite of the default: to ${help}`)]
      : [camel(key), flag(help)];
  if (type === "integer") return [camel(key), integer("N", help)];
  if (type === "list") return [camel(key), repeated("WORD", help, [...(choices ?? []), "none"])];
  return [camel(key), option(type === "path" ? "PATH" : "TEXT", help, choices)];
}

function valuesFrom(input: Record<string, unknown>): Values {
  const given = FLAGGED.flatMap((key) => {
    const value = input[camel(`no_${key}`)] ? false : input[camel(key)];
    if (value === undefined) return [];
    if (Array.isArray(value)) return [[key, value.filter((word) => word !== "none")]];
    // In the file, a relative path would start from the file's own folder.
    return [
      [key, FIELDS[key].type === "path" && !/^~(\/|$)|^\s*$/.test(String(value)) ? resolve(String(value)) : value],
    ];
  });
  return Object.fromEntries(given);
}

const add = command({
  name: "harness add",
  summary: "Declare a harness in harness.toml",
  example: "nightly claude --prompt 'Update the dependencies' --schedule '0 2 * * *'",
  access: "act",
  action: "new_harness",
  input: {
    name: argument("NAME", "its name"),
    kind: { ...argument("KIND", `${DRIVEN.join(", ")}, or generic for sh`), completions: HARNESS_KINDS },
    args: rest("ARGS", "the program's arguments, after --"),
    ...Object.fromEntries(FLAGGED.map((key) => inputFor(key, FIELDS[key]))),
    profile: repeated("NAME", "a profile to put it in, created if it is new"),
    requestId: REQUEST_ID,
  },
  async run({ name, kind, args, profile: profiles = [], requestId, ...input }, { daemon, note }) {
    const set = {
      harness: kind,
      workdir: process.cwd(),
      ...(args.length > 0 && { args }),
      ...valuesFrom(input),
      profiles,
    };
    const json = await daemon.call("radar.harness.add", { harness: name, set }, requestId);
    const { state, schedule, warnings } = json.harness;
    const { file } = await daemon.call("radar.harness.list", {});
    for (const warning of [...warnings, ...(schedule ? file.warnings : [])]) note(warning);
    const next = state === "stopped" && !schedule ? ` Start it with "radar start ${json.harness.name}".` : "";
    return { json, text: sanitise(`Added ${json.harness.name} to ${file.path}.${next}`) };
  },
});

const edit = command({
  name: "harness edit",
  summary: "Open harness.toml in $EDITOR, and report its problems afterwards",
  access: "act",
  terminal: "needed",
  input: {},
  async run(_input, { daemon, needTerminal }) {
    needTerminal();
    const { file } = await daemon.call("radar.harness.list", {});
    await (await import("../../../system/editor.ts")).runEditor(file.path, file.error?.line ?? null);
    const json = await daemon.call("radar.daemon.reload", {});
    return { json, text: plainLines(json.problems.join("\n")), failed: json.problems.length > 0 };
  },
});

const remove = command({
  name: "harness remove",
  summary: "Stop a harness, and delete its table, its log and its record",
  example: "nightly",
  access: "destroy",
  input: { harness: HARNESS, requestId: REQUEST_ID },
  confirm: ({ harness }) => `Remove ${harness}? It is stopped, and its table and its log are deleted.`,
  run: request("radar.harness.remove", ({ harness }) => sanitise(`Removed ${harness.name}.`)),
});

const profiles = command({
  name: "profile list",
  summary: "List the profiles; * marks the active one",
  access: "read",
  input: {},
  async run(_input, { daemon }) {
    const { profiles, file } = await daemon.call("radar.harness.list", {});
    const none = `No profiles yet. Add a [profile.NAME] table with harnesses = […] to ${file.path}`;
    return { json: { profiles }, text: profiles.length > 0 ? profileTable(profiles) : sanitise(none) };
  },
});

const use = command({
  name: "profile use",
  summary: "Make a profile the active one and start its harnesses; it stops nothing",
  example: "ops",
  access: "act",
  input: {
    profile: optionalArgument("NAME", "a profile's name"),
    none: flag("leave no profile active"),
    noStart: flag("start nothing"),
    requestId: REQUEST_ID,
  },
  async run({ profile, none, noStart, requestId }, { daemon }) {
    if ((profile === undefined) === !none) throw usageError("Name a profile, or give --none.");
    const json = await daemon.call("radar.profile.use", { profile: profile ?? null, start: !noStart }, requestId);
    const { started, failed } = json;
    const lines = [
      json.profile
        ? `Using ${json.profile.name}, of ${plural(json.profile.harnesses.length, "member")}.`
        : "No profile is active.",
      ...(started.length > 0 ? [`Started ${started.join(", ")}.`] : []),
      ...failed.map(({ message }) => message),
    ];
    return { json, text: lines.map(sanitise).join("\n"), failed: failed.length > 0 };
  },
});

export const HARNESSES: CommandSet = {
  commands: [list, get, add, edit, remove, profiles, use],
  groups: {
    harness: "Agents and commands that are kept running, or run on a schedule",
    profile: "Sets of harnesses",
  },
  async complete(input, snapshot) {
    if (input === "harness") return (await snapshot()).sections?.harnesses?.map(({ name, state }) => [name, state]);
    if (input === "profile")
      return (await snapshot()).sections?.profiles?.map(({ name, description }) => [name, description ?? ""]);
  },
  checks: async (live) => (await import("./doctor.ts")).harnessChecks(resolvePaths(), live),
};
