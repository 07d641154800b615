// Which values of an env file are hidden, and hiding them in a stream of bytes. `censor.ts` does it for screens.
import type { Secrets } from "../../../model/censor.ts";

/** A PIN has four digits. Anything shorter would match all through a log. */
const SHORTEST_SECRET = 4;
const SWITCH = /^(true|false|yes|off|null|none)$/i;
const SECRET_NAME = /(^|_)(PIN|CV[VC]|CODE|OTP|PW|PWD)(_|$)|PASS|SECRET|TOKEN|KEY/i;
/** Short settings that ordinary output is full of. */
const SETTING = /^(auto|debug|error|fatal|info|local|main|never|prod|test|trace|utf-?8|warn)$/i;

function isSecret(name: string, value: string): boolean {
  if (SWITCH.test(value)) return false;
  if (SECRET_NAME.test(name)) return value.length >= SHORTEST_SECRET - 1;
  const isPort = /(^|_)PORT$/i.test(name) && /^\d{1,5}$/.test(value);
  return value.length >= SHORTEST_SECRET && !SETTING.test(value) && !isPort;
}

/** As a terminal ends its lines, as JSON writes it, and line by line. */
function formsOf(value: string): string[] {
  const lines = value.includes("\n") ? value.split("\n").map((line) => line.trim()) : [];
  const whole = [value, value.replaceAll("\n", "\r\n"), JSON.stringify(value).slice(1, -1)];
  return [...new Set([...whole, ...lines.filter((line) => line.length >= SHORTEST_SECRET)])];
}

/** The longest first, so that one value inside another leaves nothing of the longer. */
export function secretsOf(...versions: Record<string, string>[]): Secrets {
  const forms = versions
    .flatMap((variables) => Object.entries(variables))
    .filter(([name, value]) => isSecret(name, value.trim()))
    .flatMap(([name, value]) => formsOf(value).map((form) => [form, name] as const));
  return [...new Map(forms)].sort(([a], [b]) => b.length - a.length).map(([form, name]) => [name, form]);
}

/** Puts `[NAME]` in place of each value, in text that may arrive in pieces. */
export class Mask {
  private held = "";

  constructor(private readonly secrets: Secrets) {}

  /** Holds back an end that could be the start of a value. */
  push(piece: string): string {
    const text = this.held + piece;
    return this.upTo(text, this.undecidedFrom(text));
  }

  end(piece = ""): string {
    const text = this.held + piece;
    return this.upTo(text, text.length);
  }

  private undecidedFrom(text: string): number {
    const longest = this.secrets[0]?.[1].length ?? 0;
    let at = Math.max(0, text.length - longest);
    const opens = ([, value]: Secrets[number]): boolean =>
      value[0] === text[at] && value.length > text.length - at && value.startsWith(text.slice(at));
    while (at < text.length && !this.secrets.some(opens)) at++;
    return at;
  }

  private upTo(text: string, limit: number): string {
    const places = this.secrets.map(([name, value]) => ({ name, value, at: text.indexOf(value) }));
    let [masked, done] = ["", 0];
    for (;;) {
      let first: (typeof places)[number] | undefined;
      for (const place of places) {
        if (place.at !== -1 && place.at < done) place.at = text.indexOf(place.value, done);
        if (place.at !== -1 && place.at < (first?.at ?? limit)) first = place;
      }
      if (!first) break;
      masked += `${text.slice(done, first.at)}[${first.name}]`;
      done = first.at + first.value.length;
    }
    const end = Math.max(done, limit);
    this.held = text.slice(end);
    return masked + text.slice(done, end);
  }
}
