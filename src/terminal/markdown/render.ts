// Markdown as styled lines. It brings a parser with it, so load it by `await import()`.
import type { MarkedToken, Token, Tokens } from "marked";
import { type Line, type Span, span } from "../spans.ts";
import type { Style } from "../style.ts";
import { chop, sanitise } from "../text.ts";
import { wrapLine } from "../wrap-line.ts";
import { parseMarkdown } from "./parse.ts";
import { tableLines } from "./table.ts";

/** The dashboard's theme is one. */
export type Inks = Record<"heading" | "subtle" | "accent", Style>;

export interface CodeBlock {
  language: string;
  text: string;
}

export interface MarkdownRow {
  line: Line;
  /** The block that this row is a part of. */
  code?: CodeBlock | undefined;
}

const BREAK: Span = { text: "", style: {} };
const BULLETS = ["•", "◦"];
/** Nesting is not indented any further once it has left so few columns. */
const NARROWEST = 8;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', "#39": "'", nbsp: "\xa0" };

const decoded = (text: string): string =>
  text.replace(/&(amp|lt|gt|quot|#39|nbsp);/g, (whole, name: string) => ENTITIES[name] ?? whole);

const textSpans = (text: string, style: Style): Span[] =>
  text.split("\n").flatMap((part, index) => [...(index > 0 ? [BREAK] : []), span(part.replaceAll("\t", "  "), style)]);

function inline(tokens: readonly Token[], style: Style, inks: Inks): Span[] {
  return (tokens as MarkedToken[]).flatMap((token): Span[] => {
    switch (token.type) {
      case "strong":
        return inline(token.tokens, { ...style, bold: true }, inks);
      case "em":
        return inline(token.tokens, { ...style, italic: true }, inks);
      case "del": {
        // Few terminals strike text through, and without its marks it would say the opposite.
        const mark = span(token.raw.startsWith("~~") ? "~~" : "~", style);
        return [mark, ...inline(token.tokens, style, inks), mark];
      }
      case "codespan":
        return [span(token.text, { ...style, ...inks.accent })];
      case "br":
        return [BREAK];
      case "link":
      case "image": {
        // One that refers to a definition keeps its label, as the definition is shown too.
        if (token.raw.endsWith("]")) return textSpans(token.raw, style);
        // Where a link leads is always shown, since its words may say otherwise.
        const isBare = token.href === token.text || !/^!?\[/.test(token.raw);
        const words = inline(token.tokens, { ...style, underline: true }, inks);
        return isBare ? words : [...words, span(` (${token.href})`, inks.subtle)];
      }
      case "text":
        if (token.tokens) return inline(token.tokens, style, inks);
        return textSpans(token.escaped ? token.text : decoded(token.text), style);
      case "escape":
        return [span(token.text, style)];
      case "checkbox":
        return [];
      default:
        return textSpans(token.raw, style);
    }
  });
}

function flowed(spans: readonly Span[], width: number): MarkdownRow[] {
  const lines: Span[][] = [[]];
  for (const one of spans) {
    if (one === BREAK) lines.push([]);
    else lines.at(-1)?.push(one);
  }
  return lines.flatMap((line) => wrapLine(line, width)).map((line) => ({ line }));
}

/** What `inner` gives, behind a margin. */
function indented(width: number, first: Span, rest: Span, inner: (width: number) => MarkdownRow[]): MarkdownRow[] {
  if (width - first.text.length < NARROWEST) return inner(width);
  const rows = inner(width - first.text.length);
  return (rows.length > 0 ? rows : [{ line: [] }]).map((row, index) => ({
    ...row,
    line: [index === 0 ? first : rest, ...row.line],
  }));
}

function codeRows({ text, lang }: Tokens.Code, width: number, { subtle }: Inks): MarkdownRow[] {
  const code = { language: sanitise(lang ?? "").split(" ")[0] ?? "", text };
  const margin = width > 3 ? 2 : 0;
  const body = text.split("\n").flatMap((line) =>
    chop(sanitise(line.replaceAll("\t", "    ")), width - margin).map((part, index): Line => {
      return [span((index === 0 ? "│ " : "│↳").slice(0, margin), subtle), span(part)];
    }),
  );
  const [top = ""] = chop(`╭ ${code.language}`.trimEnd(), width);
  return [[span(top, subtle)], ...body, [span("╰", subtle)]].map((line) => ({ line, code }));
}

function listRows({ items, ordered, start, loose }: Tokens.List, width: number, inks: Inks, depth: number) {
  const first = start === "" ? 1 : start;
  const digits = String(first + items.length - 1).length;
  return items.flatMap(({ tokens, task, checked }, index) => {
    const number = ordered ? `${String(first + index).padStart(digits)}. ` : "";
    const mark = task ? `${number}[${checked ? "x" : " "}] ` : number || `${BULLETS[depth % BULLETS.length]} `;
    const rows = indented(width, span(mark, inks.accent), span(" ".repeat(mark.length)), (columns) =>
      blocks(tokens, columns, inks, depth + 1, loose),
    );
    return loose && index > 0 ? [{ line: [] }, ...rows] : rows;
  });
}

function block(token: MarkedToken, width: number, inks: Inks, depth: number): MarkdownRow[] {
  switch (token.type) {
    case "space":
    case "checkbox":
      return [];
    case "heading": {
      const style = { ...inks.heading, ...(token.depth <= 2 && inks.accent), underline: token.depth === 1 };
      return flowed(inline(token.tokens, style, inks), width);
    }
    case "paragraph":
      return flowed(inline(token.tokens, {}, inks), width);
    case "text":
      return flowed(inline([token], {}, inks), width);
    case "code":
      return codeRows(token, width, inks);
    case "hr":
      return [{ line: [span("─".repeat(width), inks.subtle)] }];
    case "list":
      return listRows(token, width, inks, depth);
    case "blockquote": {
      const bar = span("▎ ", inks.subtle);
      return indented(width, bar, bar, (columns) => blocks(token.tokens, columns, inks, depth));
    }
    case "table": {
      const cells = (row: Tokens.TableCell[], style: Style): Line[] =>
        row.map(({ tokens }) => inline(tokens, style, inks));
      const table = {
        ...token,
        header: cells(token.header, { bold: true }),
        rows: token.rows.map((row) => cells(row, {})),
      };
      return tableLines(table, width, inks.subtle).map((line) => ({ line }));
    }
    default:
      // HTML, and the definitions of links, stay as they were written.
      return flowed(textSpans(token.raw.trimEnd(), {}), width);
  }
}

function blocks(tokens: readonly Token[], width: number, inks: Inks, depth: number, spaced = true): MarkdownRow[] {
  return tokens
    .map((token) => block(token as MarkedToken, width, inks, depth))
    .filter(({ length }) => length > 0)
    .flatMap((rows, index) => (spaced && index > 0 ? [{ line: [] }, ...rows] : rows));
}

/** `text` is outside text. No row is wider than `width`, if that has room for a wide character. */
export function markdownRows(text: string, width: number, inks: Inks): MarkdownRow[] {
  return blocks(parseMarkdown(text), Math.max(1, width), inks, 0);
}

export const markdownLines = (text: string, width: number, inks: Inks): Line[] =>
  markdownRows(text, width, inks).map(({ line }) => line);
