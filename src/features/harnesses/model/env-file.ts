// An env file is read as data: no shell runs it, so it has no escapes, variables or trailing comments.

const ASSIGNMENT = /^(?:export\s+)?([^#=\s][^=]*)=(.*)$/s;
const NAME = /^[A-Za-z_]\w*$/;
/** The last line of a key in base64, whose padding makes it look like an empty variable. */
const KEY_END = /^(?=.*[a-z])(?=.*[A-Z])(?=(.{4})+$)[A-Za-z\d]+==?$/;
/** A value that does not end on its line, though no closing quote was found for it. */
const LEFT_OPEN = /^\s*(-----BEGIN |(["'`])((?!\2).)*$)/;

export interface EnvFile {
  variables: Record<string, string>;
  /** Assignments that have no usable name, by line number. Their text may be part of a value, so it is never shown. */
  oddLines: number[];
}

/**
 * The value that a quote opens on line `first` and closes at the end of a later line, and the index of that line.
 * Null if the quote is a stray one, which belongs to a value of one line.
 */
function spanning(lines: readonly string[], first: number): { value: string; last: number } | null {
  const line = lines[first] ?? "";
  const opening = line.slice(line.indexOf("=") + 1).trimStart();
  const [quote = ""] = opening;
  if (!/["'`]/.test(quote)) return null;
  const quotesIn = (text: string): number => text.replace(/\\./g, "").split(quote).length - 1;
  const rest = opening.slice(1).trimEnd();
  if (rest.endsWith(quote) || quotesIn(rest) % 2 === 1 || opening.includes(`\\${quote} #`)) return null;
  for (let last = first + 1; last < lines.length; last++) {
    const later = lines[last] ?? "";
    if (quotesIn(later) % 2 === 0) continue;
    const end = later.lastIndexOf(quote);
    if (!/^\s*$|^\s+#/.test(later.slice(end + 1))) return null;
    return { value: [opening.slice(1), ...lines.slice(first + 1, last), later.slice(0, end)].join("\n"), last };
  }
  return null;
}

export function readEnvFile(text: string): EnvFile {
  const lines = text.split(/\r\n?|\n/);
  const pairs: [string, string][] = [];
  const oddLines: number[] = [];
  let inValue = false;
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index]?.trim() ?? "";
    const [, given, value = ""] = ASSIGNMENT.exec(line) ?? [];
    if (given === undefined) {
      inValue = !/^(#|$|-----END )/.test(line);
      continue;
    }
    const [name, long] = [given.trim(), spanning(lines, index)];
    if (NAME.test(name) && !(inValue && KEY_END.test(line)))
      pairs.push([name, long?.value ?? value.trim().replace(/^(["'])(.*)\1$/s, "$2")]);
    else oddLines.push(index + 1);
    inValue = !long && LEFT_OPEN.test(value);
    index = long?.last ?? index;
  }
  return { variables: Object.fromEntries(pairs), oddLines };
}
