import type { Point } from "./frame.ts";

export interface Key {
  type: "key";
  /** `j`, `G`, `space`, `enter`, `ctrl-c`, `shift-tab`. Modifiers come in the order ctrl, alt, shift. */
  name: string;
  /** What the key types. Empty for a key that types nothing. */
  text: string;
}

export interface Mouse extends Point {
  type: "mouse";
  action: "press" | "release" | "move" | "wheel-up" | "wheel-down";
  button: "left" | "middle" | "right" | null;
}

export type Input = Key | Mouse | { type: "paste"; text: string };

const ESC = "\x1b";
const PASTE_START = "\x1b[200~";
const PASTE_END = "\x1b[201~";

// A lone Esc must feel instant. A sequence that has plainly begun can wait out a slow link.
const ESCAPE_PATIENCE_MS = 30;
const SEQUENCE_PATIENCE_MS = 500;
const PASTE_PATIENCE_MS = 3000;

// Each matches as much of its sequence as has come. The last group is the ending.
const CONTROL_SEQUENCE = /^\x1b(?:\[\[?|O)([ -?]*)([@-~])?/;
const STRING_SEQUENCE = /^\x1b[\]P_][^\0-\x1f]*(?:(\x07|\x1b\\)|\x1b$)?/;

const CONTROL_KEYS: Record<string, string> = {
  "\r": "enter",
  "\t": "tab",
  "\b": "backspace",
  "\x7f": "backspace",
  "\x1b": "escape",
  "\0": "ctrl-space",
};
const LETTER_KEYS: Record<string, string> = {
  A: "up",
  B: "down",
  C: "right",
  D: "left",
  H: "home",
  F: "end",
  P: "f1",
  Q: "f2",
  R: "f3",
  S: "f4",
};
const FUNCTION_KEYS = [11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 23, 24];
const BACKGROUND_REPLY = /^\x1b\]11;rgba?:([\da-f]{2})[\da-f]*\/([\da-f]{2})[\da-f]*\/([\da-f]{2})/i;
const TILDE_KEYS = [null, "home", "insert", "delete", "end", "pageup", "pagedown", "home", "end"];
/** A terminal's size is two numbers of 16 bits. */
const MAX_CELL = 0xffff;
/** The controls of 8 bits. No key sends one, and a terminal would act on it if it were typed on. */
const C1 = /[\x80-\x9f]/;
const BUTTONS = ["left", "middle", "right"] as const;

/** Turns what a terminal sends into inputs, however it is split. Other replies and unknown keys are dropped. */
export class InputDecoder {
  /** The terminal has answered a query for its background colour. */
  onBackground = (_light: boolean): void => {};
  private held = "";
  private pasted: string | null = null;

  /** How long to wait for more before calling `flush`, or null if nothing is held back. */
  get patienceMs(): number | null {
    if (this.pasted !== null) return PASTE_PATIENCE_MS;
    if (this.held === "") return null;
    return this.held === ESC ? ESCAPE_PATIENCE_MS : SEQUENCE_PATIENCE_MS;
  }

  push(chunk: string): Input[] {
    const inputs: Input[] = [];
    this.held += chunk;
    while (this.held !== "") {
      if (this.pasted !== null) {
        const end = this.held.indexOf(PASTE_END);
        // The last few characters may be the start of the end marker.
        this.pasted += this.take(end >= 0 ? end : Math.max(0, this.held.length - PASTE_END.length));
        if (end < 0) break;
        inputs.push({ type: "paste", text: this.pasted });
        this.pasted = null;
        this.take(PASTE_END.length);
        continue;
      }
      const next = decodeFirst(this.held);
      if (!next) break;
      const taken = this.take(next.length);
      if (taken === PASTE_START) this.pasted = "";
      const [red, green = 0, blue = 0] =
        BACKGROUND_REPLY.exec(taken)
          ?.slice(1)
          .map((hex) => Number.parseInt(hex, 16)) ?? [];
      if (red !== undefined) this.onBackground(0.3 * red + 0.59 * green + 0.11 * blue > 127);
      if (next.input && isKnown(next.input)) inputs.push(next.input);
    }
    return inputs;
  }

  /** Gives up waiting for the rest of a sequence. */
  flush(): Input[] {
    const { held, pasted } = this;
    this.held = "";
    this.pasted = null;
    if (pasted !== null) return [{ type: "paste", text: pasted + held }];
    if (held === ESC) return [named("escape")];
    return held.length === 2 ? [withModifiers(character(held.charAt(1)), ALT)] : [];
  }

  private take(length: number): string {
    const taken = this.held.slice(0, length);
    this.held = this.held.slice(length);
    return taken;
  }
}

const isKnown = (input: Input): boolean => input.type !== "key" || !C1.test(input.name);

/** Null if the first input is not yet complete. */
function decodeFirst(text: string): { length: number; input: Input | null } | null {
  const [first = "", second] = text;
  if (first !== ESC) return { length: first.length, input: character(first) };
  if (second === undefined) return null;
  if (second === ESC) return { length: 1, input: named("escape") };

  const control = CONTROL_SEQUENCE.exec(text);
  const match = control ?? STRING_SEQUENCE.exec(text);
  if (!match) return { length: 1 + second.length, input: withModifiers(character(second), ALT) };
  const { length } = match[0];
  const ending = match.at(-1);
  if (!ending && length === text.length) return null;
  // The Linux console sends F1 to F5 as `ESC [ [ A` and so on, which are not arrows.
  const known = control && ending && !text.startsWith("\x1b[[");
  return { length, input: known ? controlSequence(control[1] ?? "", ending) : null };
}

function controlSequence(parameters: string, ending: string): Input | null {
  if (/^<\d+;\d+;\d+$/.test(parameters) && /m/i.test(ending)) return mouse(parameters.slice(1), ending === "m");
  if (!/^[\d;]*$/.test(parameters)) return null;
  if (ending === "Z") return named("shift-tab");

  const [code = 1, modifiers = 1, third] = parameters.split(";").map((part) => Number(part || 1));
  // Extended keys, as xterm and Kitty spell them.
  const codePoint = ending === "u" ? code : ending === "~" && code === 27 ? third : undefined;
  if (codePoint !== undefined) {
    const isCharacter = codePoint <= 0x10ffff && (codePoint < 0xd800 || codePoint > 0xdfff);
    return isCharacter ? withModifiers(character(String.fromCodePoint(codePoint)), modifiers - 1) : null;
  }
  if (ending === "~" && FUNCTION_KEYS.includes(code))
    return withModifiers(named(`f${FUNCTION_KEYS.indexOf(code) + 1}`), modifiers - 1);
  // With other parameters, a letter ends a reply, such as the cursor's position.
  const name = ending === "~" ? TILDE_KEYS[code] : code === 1 && LETTER_KEYS[ending];
  return name ? withModifiers(named(name), modifiers - 1) : null;
}

function mouse(parameters: string, released: boolean): Mouse | null {
  const [code = 0, column = 1, row = 1] = parameters.split(";").map(Number);
  if (![column, row].every((at) => at >= 1 && at <= MAX_CELL)) return null;
  const place = { type: "mouse", x: column - 1, y: row - 1 } as const;
  const [which, moved, wheel, extraButton] = [code & 3, code & 32, code & 64, code & 128];
  if (extraButton || (wheel && which > 1)) return null;
  if (wheel) return { ...place, action: which === 0 ? "wheel-up" : "wheel-down", button: null };
  return { ...place, action: released ? "release" : moved ? "move" : "press", button: BUTTONS[which] ?? null };
}

function named(name: string): Key {
  return { type: "key", name, text: "" };
}

function character(text: string): Key {
  const control = CONTROL_KEYS[text];
  if (control) return named(control);
  if (text < " ") return named(`ctrl-${String.fromCharCode(text.charCodeAt(0) + 64).toLowerCase()}`);
  return { type: "key", name: text === " " ? "space" : text, text };
}

const [SHIFT, ALT, CTRL] = [1, 2, 4];

function withModifiers(key: Key, bits: number): Key {
  if (bits === 0) return key;
  if (bits === SHIFT && key.text) return character(key.text.toUpperCase());
  const base = key.name.replace(/^ctrl-/, "");
  const ctrl = bits & CTRL || base !== key.name;
  return named(`${ctrl ? "ctrl-" : ""}${bits & ALT ? "alt-" : ""}${bits & SHIFT ? "shift-" : ""}${base}`);
}
