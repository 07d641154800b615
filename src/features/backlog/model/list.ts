// Reads tasks from a list as people write one. A Markdown parser would take "• a" for prose, and an indented list for code.
import { quotable } from "../../../model/words.ts";

export interface Listed {
  items: { text: string; line: number }[];
  /** The lines of those that are ticked or struck out. */
  done: number[];
  /** Lines with words that belong to no item, and are no heading. */
  prose: number[];
}

const BOX = String.raw`\[[ xX✓✔-]?\](?!\()|[☐☑☒✅⬜]\ufe0f?`;
const MARKER = String.raw`(?:[-*+–—]|\(?\d{1,4}[.)]|[a-z]\))(?:\s+|$)|[•◦▪‣●·]\s*|-(?=\p{L}|\[)|\d{1,4}[.)](?=\p{L})`;
const BULLET = new RegExp(String.raw`^(?:(?:${MARKER})(?:(${BOX})\s*)?|(${BOX})\s*)`, "u");
const RULE = /^(?:[-*_=] *){3,}$/;
const HEADING = /^#{1,6}(?:\s|$)|^#{2,6}\p{L}/u;
const FENCE = /^(?:`{3,}(?=[^`]*$)|~{3,})/;
const OPEN_BOX = /^\[ ?\]|^[☐⬜]/;

interface Line {
  number: number;
  indent: number;
  text: string;
}

function linesOf(source: string): Line[] {
  // What is pasted from a terminal has colours in it, and from a web page, spaces that do not break.
  const lines = quotable(source.replace(/[\u0085\u2028\u2029]/g, "\n"))
    .replace(/[\u00a0\u202f]/g, " ")
    .split("\n")
    .map((raw, index) => {
      const plain = raw.replace(/^[\ufeff\u200b]+/, "").trimEnd();
      const text = plain.trimStart();
      const indent = plain.slice(0, plain.length - text.length).replaceAll("\t", "    ").length;
      return { number: index + 1, indent, text };
    });
  const hasFrontMatter = lines[0]?.text === "---" && /^[\w-]+:/.test(lines[1]?.text ?? "");
  return lines.slice(hasFrontMatter ? lines.findIndex(({ text }, index) => index > 0 && text === "---") + 1 : 0);
}

function bulletOf(text: string): { box: string | undefined; rest: string } | null {
  const found = RULE.test(text) ? null : BULLET.exec(text);
  return found && { box: found[1] ?? found[2], rest: text.slice(found[0].length) };
}

/** The lines under an item keep their shape, less the indent that they all share. */
function textOf(first: string, under: readonly Line[]): string {
  const shared = under.reduce((least, { text, indent }) => (text ? Math.min(least, indent) : least), Infinity);
  const rest = under.map(({ text, indent }) => text && " ".repeat(indent - shared) + text);
  return [first, ...rest].join("\n").trim();
}

export function readList(source: string): Listed {
  const lines = linesOf(source);
  const entries: (Line & { box: string | undefined; under: Line[] })[] = [];
  const prose: number[] = [];
  let open: (typeof entries)[number] | undefined;
  /** What ends the code block or the comment that is being read. */
  let closer: { mark: string; isComment: boolean } | null = null;
  for (const [index, line] of lines.entries()) {
    const { text, indent, number } = line;
    const [before, next] = [lines[index - 1], lines[index + 1]];
    const isNested = !!open && indent > open.indent + 1;
    const keep = (): unknown => (open ? open.under.push(line) : text && prose.push(number));
    const [bullet, fence] = [bulletOf(text), FENCE.exec(text)?.[0]];
    if (closer) {
      if (!closer.isComment) keep();
      if (closer.isComment ? text.includes(closer.mark) : text.startsWith(closer.mark)) closer = null;
    } else if (text.startsWith("<!--")) closer = text.includes("-->") ? null : { mark: "-->", isComment: true };
    else if (fence) {
      closer = { mark: fence, isComment: false };
      keep();
    } else if (text === "" || isNested) keep();
    else if (bullet) {
      open = { ...line, text: bullet.rest, box: bullet.box, under: [] };
      entries.push(open);
    } else if (HEADING.test(text) || RULE.test(text) || /^(?:={3,}|-{3,})$/.test(next?.text ?? "")) {
      // The last line of an item may stand right above a rule.
      if (before?.text && !HEADING.test(text) && !RULE.test(text)) keep();
      open = undefined;
    } else {
      const isLabel = /:\**$|^\*\*.*\*\*$/.test(text) && !!next && !!bulletOf(next.text) && next.indent <= indent + 1;
      if (isLabel || (!before?.text && indent <= (open?.indent ?? 0))) open = undefined;
      if (!isLabel) keep();
    }
  }

  const listed: Listed = { items: [], done: [], prose };
  for (const { text: first, box, under, number } of entries) {
    const isTicked = (box !== undefined && !OPEN_BOX.test(box)) || /^~~[^~]+~~$/.test(first);
    const hasOpenPart = under.some(({ text }) => OPEN_BOX.test(bulletOf(text)?.box ?? ""));
    const text = textOf(first, under);
    if (isTicked && !hasOpenPart) listed.done.push(number);
    else if (text) listed.items.push({ text, line: number });
  }
  return listed;
}
