// Syntax colour, by highlight.js. It only says which stretches of a line are what, and never gives text to show.
import { Script } from "node:vm";
import { type OnDemand, onDemand } from "../../../../dashboard/on-demand.ts";
import type { Language } from "./languages.ts";

export type Token = "keyword" | "string" | "number" | "comment" | "name" | "type";
export type TokenRange = readonly [start: number, end: number, token: Token];

/** For each line of each text. Null if it took too long. */
export type Highlighter = (texts: readonly (readonly string[])[]) => TokenRange[][][] | null;

/** A longer line is data or minified, and stays plain. */
const MAX_LINE_LENGTH = 500;
/** Some text makes a grammar's patterns run for ever. */
const TIMEOUT_MS = 200;

const SCOPES: Record<Token, string> = {
  keyword: "keyword doctag name selector-tag template-tag bullet meta",
  string: "string regexp code link char",
  number: "number literal symbol variable template-variable",
  comment: "comment quote",
  name: "title section attr attribute selector-id selector-class",
  type: "type built_in class_",
};
const TOKENS = new Map(
  Object.entries(SCOPES).flatMap(([token, scopes]) => scopes.split(" ").map((scope) => [scope, token as Token])),
);

/** From the highlighter's HTML. If its text is not that of `lines`, they get no colour. */
export function tokensIn(html: string, lines: readonly string[]): TokenRange[][] {
  const found: TokenRange[][] = [[]];
  const lengths: number[] = [];
  const open: (Token | undefined)[] = [];
  let at = 0;
  for (const [piece, scope, detail] of html.matchAll(
    /<span class="(?:hljs-)?([^" ]*) ?([^"]*)">|<\/span>|\n|[^<\n]+/g,
  )) {
    if (scope !== undefined)
      open.push(scope === "subst" ? undefined : (TOKENS.get(detail ?? "") ?? TOKENS.get(scope) ?? open.at(-1)));
    else if (piece === "</span>") open.pop();
    else if (piece === "\n") {
      found.push([]);
      lengths.push(at);
      at = 0;
    } else {
      const [end, token] = [at + piece.replace(/&[#\w]+;/g, "&").length, open.at(-1)];
      if (token) found.at(-1)?.push([at, end, token]);
      at = end;
    }
  }
  lengths.push(at);
  return lines.map((line, index) => (lengths[index] === line.length && found[index]) || []);
}

// Only a script can be stopped in the middle of a pattern, and a script reaches only globals.
const JOB = Symbol.for("radar.highlight");
const RUN_JOB = new Script('globalThis[Symbol.for("radar.highlight")]()');

export function within<T>(timeoutMs: number, job: () => T): T | null {
  Reflect.set(globalThis, JOB, job);
  try {
    return RUN_JOB.runInThisContext({ timeout: timeoutMs }) as T;
  } catch {
    return null;
  } finally {
    Reflect.deleteProperty(globalThis, JOB);
  }
}

export async function loadHighlighter({ name, load }: Language): Promise<Highlighter> {
  const [{ default: core }, { default: grammar }] = await Promise.all([import("highlight.js/lib/core"), load()]);
  const htmlOf = (code: string): string => core.highlight(code, { language: name, ignoreIllegals: true }).value;
  core.registerLanguage(name, grammar);
  // The first use compiles the grammar, which a timeout must not leave half done.
  htmlOf("a");
  const tokensOf = (given: readonly string[]): TokenRange[][] => {
    // A hunk often begins inside a block comment.
    const opening = name !== "markdown" && /^\s+\*( |\/|$)/.test(given[0] ?? "") ? "/*" : "";
    const lines = [opening, ...given.map((line) => (line.length > MAX_LINE_LENGTH ? "" : line))];
    return tokensIn(htmlOf(lines.join("\n")), lines).slice(1);
  };
  return (texts) => within(TIMEOUT_MS, () => texts.map(tokensOf));
}

const loaders = new Map<string, OnDemand<Highlighter>>();

export function highlighterOf(language: Language): OnDemand<Highlighter> {
  const loader = loaders.get(language.name) ?? onDemand(`${language.name} syntax`, () => loadHighlighter(language));
  loaders.set(language.name, loader);
  return loader;
}
