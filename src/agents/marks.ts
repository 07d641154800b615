import { BRANDS } from "./summary.ts";

/** Null for a program that is no known agent. */
export function vendorMark(kind: string, withFont: boolean): string | null {
  const { mark = null, logo } = BRANDS[kind] ?? {};
  return withFont && logo ? String.fromCodePoint(logo) : mark;
}

const MARKED = Object.entries(BRANDS).filter(([, { mark }]) => mark);
const SIGNS = MARKED.map(([, { titleSigns }]) => titleSigns).join("");
const NAMES = MARKED.flatMap(([name, { titleName }]) => (titleName ? [titleName, name] : name)).join("|");
const SEPARATOR = "\\s*[:|·]\\s+|\\s+[-–—]\\s+";
const LEADING = new RegExp(
  `^(?:[${SIGNS}\\ue1a0-\\ue1bf](?:${SEPARATOR}|\\s+)|(?:${NAMES})(?:${SEPARATOR}))(?=\\S)`,
  "i",
);

/** A name counts only with a separator after it, so a title that merely begins with one keeps its words. */
export function withoutVendor(title: string): string {
  return title.replace(LEADING, "");
}
