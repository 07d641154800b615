import fc from "fast-check";
import { expect, test } from "vitest";
import { parseConfig, printConfig } from "../../src/config/load.ts";

const DEFAULTS = parseConfig("").config;
const SEEDED = { seed: 20_240_607, numRuns: 300 };
const RULE = '[[rules]]\nkind = "pi"\nid = "x"\nstate = "idle"\n';

test.each([
  ["[notify]\ndesktp = false", 'notify.desktp is not a setting. Did you mean "desktop"?'],
  ["[prices]\ngpt-5.1 = { input = 1, output = 2 }", "Put a name that has a dot in quotes"],
  ["[notfy]\ndesktop = false", 'notfy is not a setting. Did you mean "notify"?'],
  ["[recovery]\nauto-start = true", 'Did you mean "auto_start"?'],
  ["desktop = false", "desktop is not a setting here. It belongs under [notify]."],
  ["[launch]\nauto_start = true", "launch.auto_start is not a setting here. It belongs under [recovery]."],
  ['[notify]\ndesktop = "no"', "notify.desktop must be a boolean."],
  ['[notify]\nterminal = "loud"', "notify.terminal must be one of bell, osc9, osc777, none."],
  ['[notify]\nntfy = "my-topic"', "notify.ntfy must be the address of a topic"],
  ["[notify.terminal]\nbell = true", "notify.terminal must be one of bell"],
  ["[colors]\ndone = { fg = 1 }", "colors.done is not a colour"],
  ['[notify]\ncommand = "say hello"', "notify.command must be an array."],
  ['[adopt]\nservers = ["work", 2]', "adopt.servers[2] must be a string."],
  ['[daemon]\ntmux_server = "a/b"', "daemon.tmux_server must be a name"],
  ["notify = true", "notify must be a table."],
  ["notify = 2030-01-01", "notify must be a table."],
  ["[notify]\ndesktop = true\nDesktop = false", "notify.Desktop is set twice"],
  ['[rules]\nkind = "pi"', "rules must be written as [[rules]] tables."],
  ['[[rules]]\nkind = "pi"', "rules[1].id is missing."],
  [`${RULE}match = "("`, "rules[1].match Invalid regular expression"],
  [`${RULE}mtach = "ready"`, 'rules[1].mtach is not a setting. Did you mean "match"?'],
])("%j is named, and the rest of the file stands", (text, problem) => {
  const { config, problems, broken } = parseConfig(
    `${text}\n${RULE}match = "fine"`.replace(/(\[rules\]\n.*)\n\[\[.*/s, "$1"),
  );
  expect({ problems, broken }).toEqual({ problems: [expect.stringContaining(problem)], broken: false });
  expect({ ...config, rules: [] }).toEqual(DEFAULTS);
  expect(config.rules.map(({ match }) => match)).toEqual(text.startsWith("[rules]") ? [] : ["fine"]);
});

test("a file that does not parse names its line", () => {
  expect(parseConfig("[notify]\ndesktop = no\n")).toEqual({
    config: DEFAULTS,
    problems: [expect.stringMatching(/^line 2, column \d+: /)],
    broken: true,
  });
});

const text = fc.string({ unit: "grapheme", minLength: 1 });
const plain = (shape, options) => fc.record(shape, { noNullPrototype: true, ...options });
const configs = plain({
  daemon: plain({ backend: fc.constantFrom("tmux", "herdr"), tmux_server: fc.stringMatching(/^[\w.-]+$/) }),
  adopt: plain({ enabled: fc.boolean(), servers: fc.array(text) }),
  launch: plain({ here: fc.boolean() }),
  recovery: plain({ auto_start: fc.boolean() }),
  notify: plain({
    desktop: fc.boolean(),
    terminal: fc.constantFrom("bell", "osc9", "none"),
    command: fc.array(text),
    events: fc.subarray(["attention", "quota"]),
    ntfy: fc.constantFrom("", "https://:token@ntfy.example/topic"),
    ntfy_details: fc.boolean(),
    hold_seconds: fc.nat(3600),
  }),
  rules: fc.array(
    plain(
      { kind: text, id: text, enabled: fc.boolean(), match: fc.constantFrom("^> $", '(\\w+)\'s "x"\\?'), detail: text },
      { requiredKeys: ["kind", "id"] },
    ),
    { maxLength: 3 },
  ),
}).map((config) => ({ ...DEFAULTS, ...config }));

test("printed settings load back the same, also with CRLF and with keys in capitals", () => {
  const shout = (toml) => toml.replace(/^(\[+[\w.]+\]+|\w+ =|terminal = .*)/gm, (key) => key.toUpperCase());
  const forms = fc.constantFrom(String, shout, (toml) => toml.replaceAll("\n", "\r\n"));
  fc.assert(
    fc.property(configs, forms, (config, form) => {
      expect(parseConfig(form(printConfig(config)))).toEqual({ config, problems: [], broken: false });
    }),
    SEEDED,
  );
});

test("whatever is typed into a file, the settings that come out are whole and valid", () => {
  const slips = fc.oneof(
    fc.string(),
    fc.constantFrom("\n[x]\n", "\n__proto__ = 1\n", "\nrules = [1]\n", "[", '"', "\0"),
  );
  fc.assert(
    fc.property(configs, fc.nat(), fc.nat(8), slips, (config, place, cut, slip) => {
      const toml = [...printConfig(config)];
      const loaded = parseConfig(toml.toSpliced(place % toml.length, cut, slip).join(""));
      // Two keys that clash are both kept, and so reported again.
      const problems = loaded.problems.filter((problem) => problem.includes(" clash on "));
      expect(parseConfig(printConfig(loaded.config))).toEqual({ config: loaded.config, problems, broken: false });
    }),
    SEEDED,
  );
});
