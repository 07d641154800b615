/** As much of a program's command line as it takes to tell a flag's value from a prompt. */
export interface FlagSpec {
  /** Flags that take no value. */
  switches: string;
  /** Flags that take one value. An unlisted flag is taken to, unless the next word could be a prompt. */
  values: string;
  /** Flags that take every word up to the next flag. */
  lists?: string;
  /** Flags that belong to one start only. */
  once: string;
}

interface Parsed {
  /** `doubtful`: the word after it may be its value or a prompt. */
  flags: { name: string; words: string[]; doubtful: boolean }[];
  positionals: string[];
}

const VALUE_NAME = /-(file|dir|path|prompt|config|name|model|agent|profile|url|key|tools|mode)s?$/;

const listed = (names: string | undefined, name: string): boolean => ` ${names} `.includes(` ${name} `);

export function parseArguments(spec: FlagSpec, args: readonly string[]): Parsed {
  const parsed: Parsed = { flags: [], positionals: [] };
  const rest = [...args];
  const nextIsWord = (): boolean => rest[0] !== undefined && !rest[0].startsWith("-");
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const name = word.split("=", 1)[0] ?? word;
    if (word === "--") parsed.positionals.push(...rest.splice(0));
    else if (!/^--?[\w.-]+$/.test(name)) parsed.positionals.push(word);
    else {
      const words = [word];
      const open = name === word && !listed(spec.switches, name);
      const takesValue = listed(spec.values, name) || (VALUE_NAME.test(name) && nextIsWord());
      if (open && listed(spec.lists, name)) while (nextIsWord()) words.push(...rest.splice(0, 1));
      else if (open && (takesValue || (nextIsWord() && !/\s/.test(rest[0] ?? "")))) words.push(...rest.splice(0, 1));
      parsed.flags.push({ name, words, doubtful: open && words.length === 1 && nextIsWord() });
    }
  }
  return parsed;
}

/** The flags, with their values, that hold for every start. A doubtful one goes: kept alone, it could swallow the next. */
export function lastingFlags(spec: FlagSpec, args: readonly string[]): string[] {
  return parseArguments(spec, args).flags.flatMap(({ name, words, doubtful }) =>
    doubtful || listed(spec.once, name) ? [] : words,
  );
}

/** The same arguments, less these flags and their values. */
export function withoutFlags(spec: FlagSpec, args: readonly string[], names: string): string[] {
  const { flags, positionals } = parseArguments(spec, args);
  return [...positionals, ...flags.flatMap(({ name, words }) => (listed(names, name) ? [] : words))];
}

export function hasFlag(spec: FlagSpec, args: readonly string[], names: string): boolean {
  return parseArguments(spec, args).flags.some(({ name }) => listed(names, name));
}

export function flagValue(spec: FlagSpec, args: readonly string[], names: string): string | undefined {
  const [flag = "", value] = parseArguments(spec, args).flags.findLast(({ name }) => listed(names, name))?.words ?? [];
  return flag.includes("=") ? flag.slice(flag.indexOf("=") + 1) : value;
}

/** The same words, with another value where `flagValue` finds this flag's. */
export function withFlagValue(spec: FlagSpec, args: readonly string[], name: string, value: string): string[] {
  const [flag, old] = parseArguments(spec, args).flags.findLast((one) => one.name === name)?.words ?? [];
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  const at = args.findLastIndex((word, i) => i < end && word === flag && (old === undefined || args[i + 1] === old));
  if (at < 0) return [...args];
  return old === undefined ? args.with(at, `${name}=${value}`) : args.with(at + 1, value);
}

export const isUuid = (word: string): boolean => /^[0-9a-f-]{36}$/i.test(word);

/** A prompt as an argument, for a program with no `--`, or one that passes it on as part of the prompt. */
export const unlikeFlag = (prompt: string): string => (/^[-@]/.test(prompt) ? ` ${prompt}` : prompt);

/** An `isHeadless` for a program that leaves its interactive mode on these flags or subcommands. */
export function headlessOn(spec: FlagSpec, flags: string, subcommands: string): (args: readonly string[]) => boolean {
  return (args) =>
    hasFlag(spec, args, `${flags} -h --help --version`) ||
    listed(subcommands, parseArguments(spec, args).positionals[0] ?? "-");
}
