import "../../src/entries/keys.ts";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { DEFAULT_KEYS, PRESETS } from "../../src/config/keys/defaults.ts";
import { actionFor, keymapOf } from "../../src/config/keys/keymap.ts";
import { parseConfig, printConfig } from "../../src/config/load.ts";

const DEFAULTS = parseConfig("").config;

test.each([
  [
    '[colors]\ndone = "light-gren"',
    'colors.done is not a colour. Give "default", a name, 0 to 255 or "#rrggbb". Did you mean "light-green"?',
  ],
  ["[colors]\ndone = 256", "colors.done is not a colour"],
  ['[colors]\nblockd = "red"', 'Did you mean "blocked"?'],
  ['[brands]\npi = "#12"', "brands.pi is not a colour"],
  ['[appearance]\nworking = "puls"', 'Did you mean "pulse"?'],
  ["[appearance]\nfps = 0", "appearance.fps must be at least 1."],
  ['[processes]\nvim = "editor"', 'processes.vim must be one character, or "none".'],
  ['[keys]\npreset = "harnes"', 'Did you mean "harness"?'],
  ['[keys.tree]\nstpo = "x"', 'Did you mean "stop"?'],
  ['[keys.tree]\nstop = "hyper-x"', 'keys.tree.stop: "hyper-x" is not a key'],
  ['[keys.tree]\nstop = "g x"', "is not a key"],
])("%j is named, and the built-in value stands", (text, problem) => {
  expect(parseConfig(text)).toEqual({ config: DEFAULTS, problems: [expect.stringContaining(problem)], broken: false });
});

test("keys are read however they are spelled, and everything printed loads back", () => {
  const { config, problems } = parseConfig(`
[keys]
preset = "Harness"
[keys.tree]
stop = ["Ctrl+X", "F5", "shift-q", "M-x"]
mute = []
[keys.attached]
leader = "C-a"
back = ["Leader Esc", "C-\\\\"]
[colors]
done = 42
[brands]
Amp = "Light Blue"
[processes]
"my.editor" = "✎"`);
  expect([problems, config.keys.tree.stop, config.keys.attached.back]).toEqual([
    [],
    ["ctrl-x", "f5", "Q", "alt-x"],
    ["leader escape", "ctrl-\\"],
  ]);
  expect(parseConfig(printConfig(config))).toEqual({ config, problems: [], broken: false });
  expect(parseConfig(printConfig(DEFAULTS).replace(/^# (\w+ = )/gm, "$1")).problems).toEqual([]);
});

test("a clash is reported, and the key goes to the action that the user named", () => {
  const { config, problems } = parseConfig('[keys.tree]\nstop = "j"\nquit = ["q", "ctrl-z"]');
  expect(problems).toEqual([
    expect.stringMatching(/tree.quit and keys.global.suspend/),
    expect.stringMatching(/tree.down and keys.tree.stop clash on "j"/),
  ]);
  expect(["j", "down", "x"].map((key) => actionFor(keymapOf(config.keys).keymap.tree, key))).toEqual([
    "stop",
    "down",
    undefined,
  ]);
});

test("a yielding default gives way to the user's key with no report, also on a page above the details", () => {
  const { config, problems } = parseConfig(`
    [keys.tree]
    fold = ["left", "h"]
    stop = "!"
    first = "1"
    [keys.launch]
    swap = ["tab", "shift-tab"]
    [keys.details]
    page_up = "u"
    back = ["escape", "h"]`);
  const { tree, changes } = keymapOf(config.keys).keymap;
  expect(problems).toEqual([]);
  expect(["h", "!", "1", "2"].map((key) => actionFor(tree, key))).toEqual(["fold", "stop", "first", "choice_2"]);
  expect(["u", "escape"].map((key) => actionFor(changes, key))).toEqual([undefined, "close"]);
  expect(parseConfig('[keys.tree]\nfold = "h"\nhand_off = "h"').problems).toHaveLength(1);
});

test("no preset has a clash of its own", () => {
  const checked = Object.fromEntries(Object.keys(DEFAULT_KEYS).map((context) => [context, {}]));
  for (const preset of Object.keys(PRESETS)) expect(keymapOf({ preset, ...checked }).clashes).toEqual([]);
});

test("the example in the manual loads with no problem", () => {
  const examples = readFileSync(new URL("../../docs/settings.md", import.meta.url), "utf8").matchAll(
    /```toml\n(.*?)```/gs,
  );
  expect([...examples].flatMap(([, toml]) => parseConfig(toml).problems)).toEqual([]);
});
