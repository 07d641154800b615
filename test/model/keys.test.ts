import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { steerArguments } from "../../src/agents/codex/input.ts";
import { kindNamed } from "../../src/agents/kinds.ts";
import { usableKeys } from "../../src/model/input.ts";
import { keyBytes } from "../../src/model/key-bytes.ts";

const STATUS = { ".claude/sessions/1.json": '{"version":"2.1.358"}' };

function setupWith(files, args = []) {
  const home = mkdtempSync(join(tmpdir(), "radar-keys-"));
  onTestFinished(() => rmSync(home, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    // As an editor on Windows would save it.
    const text = typeof content === "string" ? content : `\uFEFF${JSON.stringify(content, null, 2)}`;
    writeFileSync(join(home, name), text.replaceAll("\n", "\r\n"));
  }
  return { pid: 1, cwd: join(home, "project"), env: { HOME: home }, args };
}

/** What it would press first at rest, first during a turn, and to interrupt. */
function keysOf(kind, files = {}, args = []) {
  const keymap = kindNamed(kind).input.keymap(setupWith(files, args));
  const first = (working) => usableKeys(keymap, { working, mayAsk: working, command: false })[0]?.bytes;
  return [first(false), first(true), keymap.interrupt.join("")];
}

test("a key has the same bytes under each of its names, and one that types a letter has none", () => {
  const names = ["Enter", "return", "ctrl-c", "Control+C", "ctrl+enter", "meta+s", "f5", "ctrl+x ctrl+s", "ctrl+j"];
  expect(names.map(keyBytes)).toEqual([
    "\r",
    "\r",
    "\x03",
    "\x03",
    "\x1b[13;5u",
    "\x1b[115;3u",
    "\x1b[15~",
    "\x18\x13",
    "\x1b[106;5u",
  ]);
  expect(["y", "space", "none", "hyper+a", "", "constructor"].map(keyBytes)).toEqual(Array(6).fill(null));
  fc.assert(
    fc.property(fc.string(), (name) => !/^[ -~]/.test(keyBytes(name) ?? "")),
    { seed: 1 },
  );
});

test("during a turn no kind is sent a bare Enter", () => {
  expect(["claude", "codex", "gemini", "opencode", "pi"].map((kind) => keysOf(kind, STATUS))).toEqual([
    ["\x18\r", "\x18\r", "\x1b"],
    ["\t", "\t", "\x1b"],
    ["\r", "\t", "\x1b"],
    ["\r", undefined, "\x1b[27u\x1b[27u"],
    ["\x1b[13;3u", "\x1b[13;3u", "\x1b"],
  ]);
});

test("Claude's chord is trusted only in a version that has it, and while its user has left it alone", () => {
  const bound = (bindings, context = "Chat") =>
    keysOf("claude", { ...STATUS, ".claude/keybindings.json": { bindings: [{ context, bindings }] } });
  expect(keysOf("claude", { ".claude/sessions/1.json": '{"version":"2.1.99"}' })).toEqual(["\r", undefined, "\x1b"]);
  expect(bound({ Enter: "chat:newline", esc: null, "ctrl+k": "chat:cancel" })).toEqual(["\x18\r", "\x18\r", "\x0b"]);
  expect(bound({ "ctrl+x enter": null, enter: "chat:newline", "ctrl+enter": "chat:submit" })).toEqual([
    "\x1b[13;5u",
    undefined,
    "\x1b",
  ]);
  expect(bound({ "ctrl+x": "app:redraw" }, "Global")).toEqual(["\r", undefined, "\x1b"]);
  expect(keysOf("claude", { ...STATUS, ".claude/keybindings.json": "{ broken" })).toEqual(["\x18\r", "\x18\r", "\x1b"]);
});

test("a safe key that its user has given to a dialog is not safe", () => {
  const toml = '[tui.keymap.approval]\napprove = ["y", "Tab"]\n[tui.keymap.chat]\ninterrupt_turn = "f12"\n';
  expect(keysOf("codex", { "project/.codex/config.toml": toml })).toEqual(["\r", undefined, "\x1b[24~"]);
  expect(keysOf("codex", {}, ["-c", "tui.keymap.list.accept=tab"])).toEqual(["\r", undefined, "\x1b"]);
  const gemini = [
    { command: "basic.confirm", key: "tab" },
    { command: "input.newline", keys: ["enter"] },
    { command: "input.submit", key: "ctrl+s" },
  ];
  expect(keysOf("gemini", { ".gemini/keybindings.json": gemini })).toEqual(["\x13", undefined, "\x1b"]);
  const pi = { "tui.select.confirm": ["enter", "alt+enter"], "app.interrupt": [] };
  expect(keysOf("pi", { ".pi/agent/keybindings.json": pi })).toEqual(["\r", undefined, ""]);
});

test("OpenCode's project overrides its user, and the leader key is spelled out", () => {
  const files = {
    ".config/opencode/tui.json": { keybinds: { input_submit: "ctrl+return,f2", session_interrupt: "f1" } },
    "project/tui.jsonc": '// mine\n{ "keybinds": { "leader": "ctrl+a", "session_interrupt": "<leader>i", } }',
  };
  expect(keysOf("opencode", files)).toEqual(["\x1b[13;5u", undefined, "\x01i\x01i"]);
});

test("a launch of Codex gets a steering key, unless that would replace its user's", () => {
  const args = steerArguments(setupWith({}));
  expect(keysOf("codex", {}, args)[1]).toBe("\x1b[57387u");
  expect(steerArguments(setupWith({}, args))).toEqual([]);
  const profile = { ".codex/mine.config.toml": 'tui.keymap.global.submit = "ctrl-s"' };
  expect(steerArguments(setupWith(profile, ["-p", "mine"]))).toEqual([]);
});

test("Claude Code gets a command by its chord only while a dialog could open", () => {
  const keymap = kindNamed("claude").input.keymap(setupWith(STATUS));
  const first = (mayAsk) => usableKeys(keymap, { working: false, mayAsk, command: true })[0].bytes;
  expect([first(false), first(true)]).toEqual(["\r", "\x18\r"]);
});

test.each(["kilo", "opencode"])("%s is interrupted with an Esc that cannot run together with the next", (kind) => {
  expect(keysOf(kind, STATUS).at(-1)).toBe("\x1b[27u\x1b[27u");
});
