// Markdown as elements. HTML in it stays text, a picture is a link, and a link leads only to the web or to mail.
import type { MarkedToken, Token, Tokens } from "marked";
import { type ComponentChildren, h, type VNode } from "preact";
import { useMemo } from "preact/hooks";
import { parseMarkdown } from "../../../terminal/markdown/parse.ts";
import { Output } from "./parts.tsx";

const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', "#39": "'", nbsp: "\u00a0" };
const unescaped = (text: string): string =>
  text.replace(/&(amp|lt|gt|quot|#39|nbsp);/g, (all, name) => ENTITIES[name] ?? all);

const all = (tokens: Token[] = []): ComponentChildren => tokens.map((token) => one(token as MarkedToken));

function link(href: string, words: ComponentChildren): ComponentChildren {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return words;
  return h("a", { href, title: href, target: "_blank", rel: "noopener noreferrer" }, words);
}

function table({ header, rows }: Tokens.Table): VNode {
  const row = (tag: "th" | "td", cells: Tokens.TableCell[]): ComponentChildren =>
    h("tr", null, ...cells.map(({ tokens, align }) => h(tag, { style: { textAlign: align } }, all(tokens))));
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
    <div class="table" tabIndex={0}>
      <table>
        <thead>{row("th", header)}</thead>
        <tbody>{rows.map((cells) => row("td", cells))}</tbody>
      </table>
    </div>
  );
}

function one(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "paragraph":
      return <p>{all(token.tokens)}</p>;
    // An answer's headings are no part of the page's outline.
    case "heading":
      return <p class={`heading level-${token.depth}`}>{all(token.tokens)}</p>;
    case "strong":
    case "em":
    case "del":
    case "blockquote":
      return h(token.type, null, all(token.tokens));
    case "br":
    case "hr":
      return h(token.type, null);
    case "code":
      return <Output>{token.text}</Output>;
    case "codespan":
      return <code>{token.text}</code>;
    case "list": {
      const items = token.items.map((item) => h("li", null, all(item.tokens)));
      return token.ordered ? <ol start={token.start || 1}>{items}</ol> : <ul>{items}</ul>;
    }
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "table":
      return table(token);
    case "link":
      return link(token.href, all(token.tokens));
    case "image":
      return link(token.href, `[picture: ${token.text || token.href}]`);
    case "escape":
      return token.text;
    case "text":
      return token.tokens ? all(token.tokens) : token.escaped ? token.text : unescaped(token.text);
    default:
      return token.raw;
  }
}

export function Markdown({ text }: { text: string }): VNode {
  return useMemo(() => <div class="markdown">{all(parseMarkdown(text))}</div>, [text]);
}
