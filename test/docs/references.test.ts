// The references in the manual are made from the code's tables. `npm run docs` writes them afresh.

import "../../src/entries/keys.ts";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { KINDS } from "../../src/agents/kinds.ts";
import { buildGrammar, exampleOf } from "../../src/cli/grammar.ts";
import { CONTEXTS } from "../../src/config/keys/defaults.ts";
import { keymapOf } from "../../src/config/keys/keymap.ts";
import { TABLES } from "../../src/config/schema.ts";
import { parseCommandLine } from "../../src/entries/cli.ts";
import { COMMANDS, SETS } from "../../src/entries/commands.ts";
import { METHODS } from "../../src/entries/methods.ts";
import { code, table, withGenerated } from "./markdown.ts";

const ROOT = join(import.meta.dirname, "../..");

function expectCurrent(name, heading, parts) {
  const path = join(ROOT, "docs", name);
  return expect(withGenerated(readFileSync(path, "utf8"), heading, parts)).toMatchFileSnapshot(path);
}

test("the keys in the manual are those of the code", () => {
  const [own, harness] = ["radar", "harness"].map((preset) => keymapOf({ preset }).keymap);
  const listed = ({ action, keys }) => `${action} ${keys.map(code).join(" ")}`;
  const line = (context, bindings) => `- **\`[keys.${context}]\`**: ${bindings.map(listed).join(", ")}`;
  const changed = CONTEXTS.map((context) => [
    context,
    harness[context].filter((binding, index) => listed(binding) !== listed(own[context][index])),
  ]).filter(([, bindings]) => bindings.length > 0);
  const parts = [
    CONTEXTS.map((context) => line(context, own[context])).join("\n"),
    "The `harness` preset changes these:",
    changed.map(([context, bindings]) => line(context, bindings)).join("\n"),
  ];
  return expectCurrent("keys.md", "## Every key", parts);
});

test("the commands in the manual are those of the code", () => {
  const listed = [...buildGrammar(SETS).commands].filter(
    ([parser, { name }]) => !parser.parent.parent || name.endsWith(` ${parser.name()}`),
  );
  const rows = listed.map(([parser, { name, summary }]) => {
    const verb = parser.parent.parent ? name : parser.name();
    const flags = parser.options.map(({ long }) => long).filter((flag) => !/^--(json|yes|host|request-id)$/.test(flag));
    return [
      code(`${verb} ${parser.usage().replace("[options]", "").trim()}`.trim()),
      summary,
      flags.map(code).join(" "),
    ];
  });
  const list = rows.map(([usage, summary, flags]) => `- ${usage}: ${summary}.${flags && ` ${flags}`}`);
  return expectCurrent("commands.md", "## Every command", [list.join("\n")]);
});

test("the settings in the manual are those of the code", () => {
  const lines = Object.entries(TABLES).flatMap(([name, settings]) =>
    Object.entries(settings).map(
      ([key, { fallback, about }]) => `- ${code(`${name}.${key}`)} (${code(JSON.stringify(fallback))}): ${about}.`,
    ),
  );
  return expectCurrent("settings.md", "## Every setting", ["Defaults are in parentheses.", lines.join("\n")]);
});

test("the methods in the manual are those of the code", () => {
  const groups = new Map();
  for (const method of Object.keys(METHODS).filter((name) => name.startsWith("radar."))) {
    const [, group, verb] = /^(.*)\.(\w+)$/.exec(method);
    groups.set(group, [...(groups.get(group) ?? []), code(verb)]);
  }
  const lines = [...groups].map(([group, verbs]) => `- **${code(`${group}.`)}** ${verbs.join(", ")}`);
  return expectCurrent("protocol.md", "## Every method", [lines.join("\n")]);
});

test("the agents in the manual are those of the code", () => {
  const can = {
    Prompts: ({ input }) => input,
    Steer: ({ input }) => input && input.steers !== false,
    Resume: ({ resume }) => resume,
    Sleep: ({ resume }) => resume?.keep,
    History: ({ transcripts }) => transcripts,
    Fork: ({ fork }) => fork,
    Usage: ({ usage }) => usage,
    Quota: ({ quota }) => quota,
    Tools: ({ tools }) => tools && (tools.wire ? "yes" : "install"),
    "One-shot": ({ oneShot }) => oneShot,
  };
  const cell = (value) => (typeof value === "string" ? value : value ? "yes" : "");
  const versions = ({ oldest, tested }) => (oldest === tested ? tested : `${oldest} to ${tested}`);
  const run = KINDS.filter(({ tested }) => tested);
  const rows = run.map((kind) => [
    code(kind.name),
    versions(kind),
    ...Object.values(can).map((has) => cell(has(kind))),
  ]);
  const others = (hasRules) =>
    KINDS.filter((kind) => !kind.tested && kind.screen.rules.length > 0 === hasRules)
      .map(({ name }) => code(name))
      .join(", ");
  return expectCurrent("agents.md", "## Every agent", [
    table(["Kind", "Tested with", ...Object.keys(can)], rows),
    `Not tested, with screen rules: ${others(true)}.`,
    `Not tested, and known only by their process: ${others(false)}.`,
  ]);
});

test("every help has an example, and every example is a line that its command takes", () => {
  const all = (parser) => [parser, ...parser.commands.flatMap(all)];
  for (const parser of all(buildGrammar(SETS).root))
    expect(parser.helpInformation(), parser.name()).toMatch(/Examples?:\n {2}radar \w/);
  for (const command of COMMANDS) {
    const { name } = command;
    const [, ...words] = exampleOf(command).match(/'[^']*'|\S+/g);
    expect(parseCommandLine(words)).toMatchObject({ command: { name } });
  }
});

test("every link in the manual leads to a page and a heading", () => {
  const pages = [
    "README.md",
    "CONTRIBUTING.md",
    "CHANGELOG.md",
    ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`),
  ].filter((name) => name.endsWith(".md"));
  const anchorsIn = (path) =>
    [...readFileSync(path, "utf8").matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = pages.flatMap((page) =>
    [...readFileSync(join(ROOT, page), "utf8").matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)\s]+))?\)/g)].flatMap(
      ([link, file, anchor]) => {
        const path = file ? join(ROOT, dirname(page), file) : join(ROOT, page);
        return existsSync(path) && (!anchor || anchorsIn(path).includes(anchor)) ? [] : `${page} ${link}`;
      },
    ),
  );
  expect(broken).toEqual([]);
});

test("every group of commands has a description", () => {
  const groups = buildGrammar(SETS).root.commands;
  expect(groups.filter((group) => !group.description()).map((group) => group.name())).toEqual([]);
});

test("every command that a message or the manual advises exists", () => {
  // The bridge is for other Radars, and is not in the table.
  const names = ["bridge", ...COMMANDS.flatMap(({ name, aliases = [] }) => [name, ...aliases])];
  const exists = (first, second) =>
    names.some((name) => name === first || name === `${first} ${second}` || (!second && name.startsWith(`${first} `)));
  const unknown = ["src", "docs"].flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true })
      .filter((file) => /\.(ts|md)$/.test(file))
      .flatMap((file) => [
        ...readFileSync(join(ROOT, folder, file), "utf8").matchAll(
          /(?:["`]|: |^)radar (?!is )([a-z][\w-]*)(?: ([a-z][\w-]*))?/gm,
        ),
      ])
      .flatMap(([advice, first, second]) => (exists(first, second) ? [] : advice)),
  );
  expect(unknown).toEqual([]);
});
