import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { parse } from "smol-toml";
import { expect, onTestFinished, test } from "vitest";
import { addHarness, editHarness, removeHarness, valuesOf } from "../../src/features/harnesses/config/edit.ts";
import { rewrite } from "../../src/features/harnesses/config/file.ts";
import { parseHarnesses } from "../../src/features/harnesses/config/parse.ts";
import { HARNESS_KINDS } from "../../src/features/harnesses/kinds.ts";
import { FIELDS, KEYS } from "../../src/features/harnesses/model/fields.ts";
import { runs } from "../support/runs.ts";

function valuesIn(text, name) {
  const declarations = parseHarnesses(text, HARNESS_KINDS);
  return valuesOf(
    declarations.entries.find((entry) => entry.name === name),
    declarations,
  );
}

const edit = (text, name, set) => editHarness(text, name, set, valuesIn(text, name));
const plain = (text) => JSON.parse(JSON.stringify(parse(text)));

const texts = fc.string({ unit: fc.constantFrom(..."ab \"'\\#[]{}=,\n\t\x7fé😀$"), maxLength: 8 });
const VALUES = {
  text: texts,
  path: texts,
  list: fc.array(texts, { maxLength: 3 }),
  boolean: fc.boolean(),
  integer: fc.nat(99),
};
const someKeys = (wrap = (value) => value) =>
  fc.record(Object.fromEntries(KEYS.slice(1).map((key) => [key, wrap(VALUES[FIELDS[key].type])])), {
    requiredKeys: [],
  });

const FOREIGN = [
  "when = 1979-05-27 07:32:00Z",
  "notes = '''\n[harness.fake]\nx = \"1\" ''''",
  'long = """a\\\n  \\""" b"""""',
  "'odd key'.deep = { a = [1, [2]], b = 0x1F }",
];

/** A file as people write one: any spelling of a table, any layout, numbered comments and keys of other programs. */
const files = fc
  .record({
    harnesses: fc.array(
      fc.record({
        keys: someKeys(),
        form: fc.constantFrom("table", "bare", "inline", "dotted"),
        foreign: fc.subarray(FOREIGN),
      }),
      { minLength: 1, maxLength: 3 },
    ),
    dice: fc.noShrink(fc.infiniteStream(fc.nat(11))),
    lineEnd: fc.constantFrom("\n", "\r\n"),
    closed: fc.boolean(),
  })
  .map(({ harnesses, dice, lineEnd, closed }) => {
    const pick = (...ways) => ways[dice.next().value % ways.length];
    let comments = 0;
    const remark = () => pick("", "", `  # c${comments++}; "[x]`);
    const word = (text) =>
      pick(JSON.stringify(text).replaceAll("\x7f", "\\u007F"), /['\n\x7f]/.test(text) ? null : `'${text}'`) ?? '"x"';
    const list = (items) =>
      pick(
        () => `[${items.map(word).join(pick(",", " , "))}]`,
        () =>
          `[${remark()}\n${items.map((item, at) => `    ${word(item)}${at < items.length - 1 ? "," : pick("", ",")}${remark()}\n`).join("")}]`,
      )();
    const value = (given) => (Array.isArray(given) ? list(given) : typeof given === "string" ? word(given) : given);
    const pairs = ({ keys, foreign }) => [
      ...Object.entries({ harness: "pi", ...keys }).map(
        ([key, given]) => `${pick(key, key, `"${key}"`, key.toUpperCase())}${pick(" = ", "=", "   = ")}${value(given)}`,
      ),
      ...foreign,
    ];
    const lines = (all) =>
      all.map((line) => `${pick("", "", "  ", `# c${comments++};\n`, "\n")}${line}${remark()}\n`).join("");
    const named = harnesses.map((one, index) => ({ ...one, name: `h${index}` }));
    const top = named.filter(({ form }) => form === "inline" || form === "dotted");
    const text = [
      ...top.map((one) =>
        lines(
          one.form === "inline"
            ? [`harness.${one.name} = { ${pairs(one).join(", ")} }`]
            : pairs(one).map((pair) => `harness.${one.name}.${pair}`),
        ),
      ),
      ...named
        .filter((one) => !top.includes(one))
        .map((one) =>
          lines([
            one.form === "bare" ? `[${one.name}]` : pick(`[harness.${one.name}]`, `[ harness . "${one.name}" ]`),
            ...pairs(one),
          ]),
        ),
      lines([
        "[profile.p]",
        `harnesses = ${list(pick([], ["h0"], ["h0", "h1"], ["h1", "h0", "h2"]))}`,
        "[server]",
        "port = 1_000",
      ]),
    ].join("");
    return (closed ? text : text.trimEnd()).replaceAll("\n", lineEnd);
  });

const commentsOf = (text) => text.match(/# c\d+;/g) ?? [];
const lineEndsOf = (text) => [new Set(text.match(/\r?\n/g)), text.endsWith("\n")];
const tableOf = (document) => document.h0 ?? document.harness.h0;

test("an edit of any keys changes those keys, and no other key, comment, order or line end", () => {
  const changes = fc.tuple(
    someKeys((value) => fc.option(value, { freq: 3 })),
    fc.subarray(["p", "q"]),
  );
  const property = fc.property(files, changes, (text, [set, profiles]) => {
    const edited = edit(text, "h0", { ...set, profiles });
    const wanted = Object.entries({ ...valuesIn(text, "h0"), ...set, profiles }).filter(([, value]) => value !== null);
    expect(valuesIn(edited, "h0")).toEqual(Object.fromEntries(wanted));
    const [before, after] = [text, edited].map((version) => {
      const { profile, ...document } = plain(version);
      const table = tableOf(document);
      for (const key of Object.keys(table)) if (key.toLowerCase() in set) delete table[key];
      return JSON.stringify([document, profile.p.harnesses.filter((member) => member !== "h0")]);
    });
    expect(after).toBe(before);
    expect(commentsOf(edited).filter((one) => !commentsOf(text).includes(one))).toEqual([]);
    // Only a list that is taken out takes comments with it: those inside it.
    if (set.args !== null && set.mcp_allow !== null) expect(commentsOf(edited)).toEqual(commentsOf(text));
    expect(lineEndsOf(edited)).toEqual(lineEndsOf(text));
  });
  fc.assert(property, { seed: 8, numRuns: runs(120) });
});

test("a change of one value is one stretch of bytes, and what is added can be taken out again to the byte", () => {
  const property = fc.property(files, someKeys(), (text, keys) => {
    const { restart_delay: old } = valuesIn(text, "h0");
    const edited = edit(text, "h0", { restart_delay: 12345 });
    if (old === undefined) expect(edit(edited, "h0", { restart_delay: null })).toBe(text);
    else expect(edited.replace("12345", old)).toBe(text);
    expect(edit(text, "h0", valuesIn(text, "h0"))).toBe(text);

    const added = addHarness(text, "new.one", { harness: "pi", ...keys, profiles: ["p"] });
    expect(valuesIn(added, "new.one")).toEqual({ harness: "pi", ...keys, profiles: ["p"] });
    expect(removeHarness(added, "new.one")).toBe(text);

    const expected = plain(text);
    delete (expected.h0 ? expected : expected.harness).h0;
    expected.profile.p.harnesses = expected.profile.p.harnesses.filter((member) => member !== "h0");
    expect({ harness: {}, ...plain(removeHarness(text, "h0")) }).toEqual({ harness: {}, ...expected });
  });
  fc.assert(property, { seed: 8, numRuns: runs(80) });
});

const SAMPLE = `# mine
[harness.a]
harness = "pi" # why
mcp_allow = []

# about b
[harness.b]
harness = "pi"
`;

test("an empty scope stays empty, a new key joins its own table, and a neighbour keeps its comment", () => {
  expect(edit(SAMPLE, "a", { description: "x" })).toBe(SAMPLE.replace("[]\n", '[]\ndescription = "x"\n'));
  expect(removeHarness(SAMPLE, "a")).toBe('# mine\n\n# about b\n[harness.b]\nharness = "pi"\n');
});

test("a change made meanwhile stays, and one to the same key refuses the edit", () => {
  const was = valuesIn(SAMPLE, "a");
  const theirs = edit(SAMPLE, "a", { model: "theirs", profiles: ["p"] });
  const merged = editHarness(theirs, "a", { description: "mine", profiles: ["q"] }, was);
  expect(valuesIn(merged, "a")).toMatchObject({ model: "theirs", description: "mine", profiles: ["p", "q"] });
  expect(() => editHarness(theirs, "a", { model: "mine" }, was)).toThrow(
    "model of a was changed in the file meanwhile",
  );
});

test("a write goes through a link, keeps the mode and the byte-order mark, and says why it cannot", () => {
  const folder = mkdtempSync(join(tmpdir(), "radar-edit-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [link, real] = [join(folder, "harness.toml"), join(folder, "real.toml")];
  symlinkSync("real.toml", link);
  rewrite(link, () => "\uFEFFa = 1\r\n");
  chmodSync(real, 0o664);
  rewrite(link, (text) => text.replace(/^a = 1/, "a = 2"));
  expect([lstatSync(link).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([true, 0o664]);
  expect(readFileSync(real, "utf8")).toBe("\uFEFFa = 2\r\n");

  const raced = () => rewrite(link, () => writeFileSync(real, "theirs = 1") ?? "mine = 1");
  expect(raced).toThrow("saved by someone else");
  chmodSync(real, 0o444);
  expect(() => rewrite(link, () => "mine = 1")).toThrow(/a link to .*real.toml, is read-only/);
  expect([readFileSync(real, "utf8"), readdirSync(folder).length]).toEqual(["theirs = 1", 2]);
});

const FOREIGN_FILES = process.env.RADAR_TEST_HARNESS_FILES ?? "";

test("the files of other tools load, and survive an edit", ({ skip }) => {
  skip(!existsSync(FOREIGN_FILES), "RADAR_TEST_HARNESS_FILES names no folder of harness.toml files");
  for (const file of readdirSync(FOREIGN_FILES).filter((name) => name.includes(".toml"))) {
    const text = readFileSync(join(FOREIGN_FILES, file), "utf8");
    const { entries, profiles } = parseHarnesses(text, HARNESS_KINDS);
    expect(entries.length, file).toBeGreaterThan(0);
    expect([...entries.flatMap(({ faults }) => faults), ...profiles.flatMap(({ problem }) => problem ?? [])]).toEqual(
      [],
    );
    for (const { name } of entries)
      expect(edit(edit(text, name, { mcp_allow: [] }), name, { mcp_allow: null })).toBe(text);
  }
});
