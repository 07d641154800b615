/** As much of a program's command line as it takes to tell a flag's value from a prompt. */
export interface Grammar {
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

export function parseArguments(grammar: Grammar, args: readonly string[]): Parsed {
  const parsed: Parsed = { flags: [], positionals: [] };
  const rest = [...args];
  const nextIsWord = (): boolean => rest[0] !== undefined && !rest[0].startsWith("-");
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const name = word.split("=", 1)[0] ?? word;
    if (word === "--") parsed.positionals.push(...rest.splice(0));
    else if (!/^--?[\w.-]+$/.test(name)) parsed.positionals.push(word);
    else {
      const words = [word];
      const open = name === word && !listed(grammar.switches, name);
      const takesValue = listed(grammar.values, name) || (VALUE_NAME.test(name) && nextIsWord());
      if (open && listed(grammar.lists, name)) while (nextIsWord()) words.push(...rest.splice(0, 1));
      else if (open && (takesValue || (nextIsWord() && !/\s/.test(rest[0] ?? "")))) words.push(...rest.splice(0, 1));
      parsed.flags.push({ name, words, doubtful: open && words.length === 1 && nextIsWord() });
    }
  }
  return parsed;
}

/** The flags, with their values, that hold for every start. A doubtful one goes: kept alone, it could swallow the next. */
export function lastingFlags(grammar: Grammar, args: readonly string[]): string[] {
  return parseArguments(grammar, args).flags.flatMap(({ name, words, doubtful }) =>
    doubtful || listed(grammar.once, name) ? [] : words,
  );
}

export function hasFlag(grammar: Grammar, args: readonly string[], names: string): boolean {
  return parseArguments(grammar, args).flags.some(({ name }) => listed(names, name));
}

export function flagValue(grammar: Grammar, args: readonly string[], names: string): string | undefined {
  const [flag = "", value] =
    parseArguments(grammar, args).flags.findLast(({ name }) => listed(names, name))?.words ?? [];
  return flag.includes("=") ? flag.slice(flag.indexOf("=") + 1) : value;
}

/** A prompt as an argument, for a program with no `--`, or one that passes it on as part of the prompt. */
export const unlikeFlag = (prompt: string): string => (/^[-@]/.test(prompt) ? ` ${prompt}` : prompt);

/** An `isHeadless` for a program that leaves its interactive mode on these flags or subcommands. */
export function headlessOn(grammar: Grammar, flags: string, subcommands: string): (args: readonly string[]) => boolean {
  return (args) =>
    hasFlag(grammar, args, `${flags} -h --help --version`) ||
    listed(subcommands, parseArguments(grammar, args).positionals[0] ?? "-");
}
