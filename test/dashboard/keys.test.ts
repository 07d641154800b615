import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { CONTEXTS, PRESETS } from "../../src/config/keys/defaults.ts";
import { keymapOf } from "../../src/config/keys/keymap.ts";
import { worksAnywhere } from "../../src/dashboard/act.ts";
import { inKeys } from "../../src/dashboard/advice.ts";
import { agent, Driver, ENTER, TAB } from "./driver.ts";

const { state } = new Driver([]);

test.each(Object.keys(PRESETS))("no two actions share a key in the preset %s", (preset) => {
  // Clashes are looked for in the contexts that the settings name.
  const { keymap, clashes } = keymapOf({ preset, ...Object.fromEntries(CONTEXTS.map((name) => [name, {}])) });
  expect(clashes).toEqual([]);
  for (const [context, remapped] of Object.entries(PRESETS[preset]))
    expect(keymap[context].map(({ action }) => action)).toEqual(expect.arrayContaining(Object.keys(remapped)));

  // A key that acts wherever an agent is shown does nothing else in any of those places.
  const anywhere = keymap.tree.filter(({ action }) => worksAnywhere(state, action));
  expect(anywhere.map(({ action }) => action)).toEqual(
    expect.arrayContaining(["choice_1", "prompt", "interrupt", "rename", "fork", "hand_off", "changes", "finish"]),
  );
  const hidden = ["inbox", "switcher", "changes", "details"].flatMap((context) =>
    anywhere.flatMap(({ action, keys }) =>
      keymap[context]
        .filter((own) => own.action !== action && own.keys.some((key) => keys.includes(key)))
        .map((own) => `${context}.${own.action} hides ${action}`),
    ),
  );
  // The inbox's is the same thing, and Changes has a key of its own for it.
  expect(hidden).toEqual(["inbox.reply hides prompt", "changes.comment hides prompt"]);
  expect(keymap.changes.map(({ action }) => action)).toContain("prompt");
});

test.each([
  ['api is not running. Start it with "radar start api".', "api is not running. Start it with S on its row."],
  ["api is running. Stop it first: radar stop api", "api is running. Stop it first: press x on its row."],
  ['Too old. Update it, then run "radar restart api".', "Too old. Update it, then press r on api."],
  ['"radar start api --fresh" begins anew.', '"start api --fresh" in the palette (:) begins anew.'],
  ["To resolve them: radar worktree merge api --send-conflicts", "To resolve them: press K on api."],
  ['It was stopped. Start it with "radar daemon start".', "It was stopped. Start it with Ctrl-r."],
  ["Stop them first, or pass --force.", "Stop them first, or pass --force in the palette (:)."],
  [
    '"/x" is not a directory. Create it, or name another with --cwd.',
    '"/x" is not a directory. Create it, or choose another.',
  ],
  [
    'a is waiting on a dialog (wants to run: radar stop b). Answer it with "radar attach a".',
    "a is waiting on a dialog (wants to run: radar stop b). Answer it with o on its row.",
  ],
  ['a exited. Its last output:\ntry "radar stop a"', 'a exited. Its last output:\ntry "radar stop a"'],
])("%s", (given, shown) => expect(inKeys(state.keymap, given)).toBe(shown));

test("no advice of the daemon's reaches the dashboard as a shell command", () => {
  const sources = readdirSync("src", { recursive: true }).filter((path) =>
    /^(features\/\w+\/)?(daemon\/|model\/(?!prompts|briefing))[\w/-]*\.?\w*\.ts$|^client\/\w+\.ts$/.test(path),
  );
  const advice = sources
    .flatMap((path) => readFileSync(`src/${path}`, "utf8").split("\n"))
    .filter((line) => !/^\s*(\/\/|\/?\*)|log\(|in a shell/.test(line))
    .flatMap((line) => line.replace(/\$\{[^}]*\}/g, "api").match(/"radar [a-z][^"]*"|: radar [a-z][^`"]*/g) ?? []);
  expect(advice.length).toBeGreaterThan(100);
  expect(advice.filter((text) => inKeys(state.keymap, text).includes("radar "))).toEqual([]);
});

test("a failure names the key in force", () => {
  const driver = new Driver([agent("a")], { config: '[keys.tree]\nattach = "F5"' });
  driver.fail(driver.type(`x${TAB}${ENTER}`)[0], "a would not stop. Look at it: radar attach a");
  expect(driver.screen).toContain("Look at it: press F5 on its row.");
});
