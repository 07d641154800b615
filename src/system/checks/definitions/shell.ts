// A shell line as the programs that it runs. It is no shell: what it cannot follow comes out as words that name nothing.

export interface Invocation {
  /** Without variables and wrappers such as `env` or `npx`. The first is the program. */
  words: string[];
  /** Another command judges what it prints, so it is the thing under test. */
  judged: boolean;
}

const TOKEN = /#[^\n]*|\$\(|&&|\|\||\d?>&\d|[;|&\n()`]|(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|(?!\$\()[^\s;|&()`"'\\])+/gs;
const SEPARATOR = /^(\$\(|&&|\|\||[;|&\n()`])$/;
const WRAPPER =
  /^(if|then|else|elif|do|while|until|!|\{|exec|env|time|nice|timeout|command|xargs|npx|bunx|uvx|cross-env|c8|nyc)$/;
/** `uv run pytest`, `bundle exec rspec`. */
const RUNNER = /^((uv|poetry|pipenv|pdm|hatch|coverage) run|(bundle|npm|pnpm|yarn) exec|python[\d.]* -m)$/;
const PREAMBLE = /^(\w+=|-|\d+[smh]?$)/;
const PASSES_ON = /^\s*(tee|cat|tail|head)\b/;

function unwrapped(words: readonly string[]): string[] {
  const [first = "", second] = words;
  const name = first.split("/").at(-1) ?? "";
  if (RUNNER.test(`${name} ${second}`)) return unwrapped(words.slice(2));
  return WRAPPER.test(name) || PREAMBLE.test(first) ? unwrapped(words.slice(1)) : [...words];
}

export function invocationsIn(line: string): Invocation[] {
  const found: Invocation[] = [];
  const text = line.replaceAll(/\\\r?\n/g, " ");
  let [words, captured] = [[] as string[], false];
  const end = (piped: boolean): void => {
    const own = unwrapped(words);
    const script = /^(ba|z|da)?sh$/.test(own[0] ?? "") && /^-\w*c$/.test(own[1] ?? "") ? own[2] : undefined;
    if (script !== undefined) found.push(...invocationsIn(script));
    else if (own.length > 0) found.push({ words: own, judged: piped || captured });
    words = [];
  };
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token.startsWith("#")) continue;
    if (!SEPARATOR.test(token)) words.push(token.replace(/"((?:\\.|[^"\\])*)"|'([^']*)'/gs, "$1$2"));
    else {
      end(token === "|" && !PASSES_ON.test(text.slice(index + 1, index + 40)));
      captured = token === "$(" || (token === "`" && !captured);
    }
  }
  end(false);
  return found;
}
