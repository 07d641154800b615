import { join } from "node:path";
import type { AgentSetup, InputSpec, Keymap } from "../../model/input.ts";
import { firstKey, keyBytes } from "../../model/key-bytes.ts";
import { peekJson } from "../../system/files.ts";
import { field, listAt, textAt } from "../json.ts";
import { readSettings } from "../settings.ts";
import { isOlder } from "../version.ts";
import { claudeHome } from "./settings.ts";

/** Ctrl+X, Enter: it queues a prompt just as Enter does, and dialogs swallow it as a chord that they do not bind. */
const CHORD = "\x18\r";
/** The oldest version in which that was measured. */
const CHORD_SINCE = "2.1.258";
const ERASE = "\x15";

const DEFAULTS = { enter: "chat:submit", escape: "chat:cancel" };

function keymap({ env, pid }: AgentSetup): Keymap {
  const home = claudeHome(env);
  const file = join(home, "keybindings.json");
  const blocks = listAt(readSettings(file), "bindings");
  const bindingsOf = (some: unknown[]): [string, unknown][] =>
    some.flatMap((block) => Object.entries(field(block, "bindings") ?? {}));

  // By their bytes, since one key has several names. A later binding replaces an earlier one.
  const chat = [...Object.entries(DEFAULTS), ...bindingsOf(blocks.filter((one) => field(one, "context") === "Chat"))];
  const actions = new Map(chat.map(([name, action]) => [keyBytes(name), { name, action }]));
  const keyFor = (wanted: string): string[] =>
    firstKey([...actions.values()].flatMap(({ name, action }) => (action === wanted ? name : [])));

  const changed = bindingsOf(blocks).map(([name, action]) => ({ bytes: keyBytes(name) ?? "", action }));
  // With chords unbound, Ctrl+X may start none in a dialog, and the Enter would stand alone.
  const chordIntact = !changed.some(
    ({ bytes, action }) => bytes.startsWith("\x18") && (action === null || CHORD.startsWith(bytes)),
  );
  const version = textAt(peekJson(join(home, "sessions", `${pid}.json`)), "version") ?? "0";
  const hasChord = chordIntact && !isOlder(version, CHORD_SINCE);
  const plain = keyFor("chat:submit").map((bytes) => ({ bytes, safe: false }));
  const chord = { bytes: CHORD, safe: true };
  return {
    // Claude reports a command that came through its queue as work, so at rest the plain key sends one.
    submit: hasChord ? [{ ...chord, onlyPrompts: true }, ...plain, chord] : plain,
    interrupt: keyFor("chat:cancel"),
    erase: changed.some(({ bytes }) => bytes === ERASE) ? undefined : ERASE,
    backgroundWakes: true,
    file,
  };
}

export const claudeInput: InputSpec = {
  enterPauseMs: 0,
  bearsRepeats: true,
  keymap,
  // A paste of four lines, or of about 800 characters, reaches the model wrapped as quoted material.
  pieces: { maxLength: 700, maxLineBreaks: 2, most: 100 },
  comparable: (text) => text.replace(/<\/?pasted_content\b[^>]{0,200}>/g, ""),
};
