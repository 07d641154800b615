// How each vendor is marked. Kept apart from the kinds, so that a dashboard loads none of their rules.

const PLAIN = new Map([
  ["claude", "§"],
  ["pi", "π"],
  ["gemini", "✦"],
  ["codex", "Λ"],
  ["opencode", "□"],
]);

/** In the order of their logos in the Herdr Agent Icons Max font. */
const IN_FONT = (
  "claude codex opencode omp cline mastracode kimi kilo maki pi hermes cursor copilot deepseek gemini gpt qwen grok " +
  "agy kiro amp devin qodercli"
).split(" ");
const FIRST_LOGO = 0xe1a0;

const VENDORS = [...IN_FONT, "aider", "crush", "droid"];

/** Null for a program that is no known agent. */
export function vendorMark(kind: string, withFont: boolean): string | null {
  if (withFont && IN_FONT.includes(kind)) return String.fromCodePoint(FIRST_LOGO + IN_FONT.indexOf(kind));
  return PLAIN.get(kind) ?? (VENDORS.includes(kind) ? kind.charAt(0).toUpperCase() : null);
}

const SEPARATOR = "\\s*[:|·]\\s+|\\s+[-–—]\\s+";
const LEADING = new RegExp(
  `^(?:[π§✦✳\\ue1a0-\\ue1bf](?:${SEPARATOR}|\\s+)|(?:claude code|oc|${VENDORS.join("|")})(?:${SEPARATOR}))(?=\\S)`,
  "i",
);

/** A name counts only with a separator after it, so `gemini rocks` keeps its words. */
export function withoutVendor(title: string): string {
  return title.replace(LEADING, "");
}
