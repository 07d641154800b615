// Markdown as tokens, in time that follows its length whatever it holds.
import { Lexer, type Token } from "marked";
import { sanitiseLines } from "../text.ts";

/** Past any of these, the part that is over the limit stays plain text. The parser is quadratic in each. */
const LIMITS = { length: 200_000, depth: 12, paragraph: 10_000, marks: 400, line: 5000, run: 200, cells: 100_000 };
const MARK = /[*_~`[<!@\\]/g;
const LONG_LINE = new RegExp(`^.{${LIMITS.line}}`, "m");
const LONG_RUN = new RegExp(`\\S{${LIMITS.run}}| {${LIMITS.run}}`);
/** For all the parser's work on one text, in case it has a slow case that the limits miss. A busy machine must not reach it. */
const PATIENCE_MS = 1500;

const plain = (text: string): Token => ({ type: "text", raw: text, text, escaped: true });

class BoundedLexer extends Lexer {
  private depth = 0;
  private readonly deadline = performance.now() + PATIENCE_MS;

  override blockTokens(source: string, tokens: Token[] = [], clipped?: boolean): never {
    if (this.isSpent()) tokens.push(plain(source));
    else this.deeper(() => super.blockTokens(source, tokens, clipped));
    return tokens as never;
  }

  override inlineTokens(source: string, tokens: Token[] = []): Token[] {
    const isHeavy =
      source.length > LIMITS.paragraph || (source.match(MARK)?.length ?? 0) > LIMITS.marks || LONG_RUN.test(source);
    if (isHeavy || this.isSpent()) tokens.push(plain(source));
    else this.deeper(() => super.inlineTokens(source, tokens));
    return tokens;
  }

  private isSpent(): boolean {
    return this.depth >= LIMITS.depth || performance.now() > this.deadline;
  }

  private deeper(work: () => unknown): void {
    this.depth++;
    work();
    this.depth--;
  }
}

/** Each row of a table is filled out to the columns of its head, however short the row is. */
function mostCells(text: string): number {
  const lines = text.split("\n");
  const columns = (line: string): number => (/^[ \t>|:-]+$/.test(line) ? line.split("|").length : 1);
  return lines.length * lines.reduce((most, line) => Math.max(most, columns(line)), 1);
}

export function parseMarkdown(outside: string): Token[] {
  const text = sanitiseLines(outside);
  if (text.length > LIMITS.length || LONG_LINE.test(text) || mostCells(text) > LIMITS.cells) return [plain(text)];
  try {
    return new BoundedLexer({ gfm: true, breaks: true }).lex(text);
  } catch {
    return [plain(text)];
  }
}
