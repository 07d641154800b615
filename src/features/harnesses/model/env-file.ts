// An env file is read as data: no shell runs it, so it has no escapes, variables or trailing comments.

const ASSIGNMENT = /^(?:export\s+)?([^#=\s][^=]*)=(.*)$/s;
const NAME = /^[A-Za-z_]\w*$/;

export interface EnvFile {
  variables: Record<string, string>;
  /** Assignments whose name no shell can hold, by line number. Their text may be part of a value, so it is never shown. */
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
  if (quote !== '"' && quote !== "'") return null;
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
  for (let index = 0; index < lines.length; index++) {
    const [, given, value = ""] = ASSIGNMENT.exec(lines[index]?.trim() ?? "") ?? [];
    if (given === undefined) continue;
    const [name, long] = [given.trim(), spanning(lines, index)];
    if (NAME.test(name)) pairs.push([name, long?.value ?? value.trim().replace(/^(["'])(.*)\1$/s, "$2")]);
    else oddLines.push(index + 1);
    index = long?.last ?? index;
  }
  return { variables: Object.fromEntries(pairs), oddLines };
}

export const parseEnvFile = (text: string): Record<string, string> => readEnvFile(text).variables;
