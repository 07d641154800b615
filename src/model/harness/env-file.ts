// An env file is read as data: no shell runs it, so it has no escapes, variables or trailing comments.

/** Shorter values, such as 1 and true, would match all through a log. */
const SHORTEST_SECRET = 6;

export type Secrets = [name: string, value: string][];

export function parseEnvFile(text: string): Record<string, string> {
  const pairs = text.split(/\r\n?|\n/).flatMap((line) => {
    const [, name, value = ""] = /^(?:export\s+)?([^#=\s][^=]*)=(.*)$/s.exec(line.trim()) ?? [];
    return name ? [[name.trim(), value.trim().replace(/^(["'])(.*)\1$/s, "$2")]] : [];
  });
  return Object.fromEntries(pairs);
}

/** The longest first, so that one value inside another leaves nothing of the longer. */
export function secretsOf(variables: Record<string, string>): Secrets {
  const long = Object.entries(variables).filter(([, value]) => value.length >= SHORTEST_SECRET);
  return long.sort(([, a], [, b]) => b.length - a.length);
}

/** Puts `[NAME]` in place of each value, in text that may arrive in pieces. */
export class Mask {
  private readonly secrets: Secrets;
  private held = "";

  constructor(secrets: Secrets) {
    this.secrets = secrets;
  }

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
