import { textWidth } from "../../src/terminal/text.ts";

export const code = (text) => (text.includes("`") ? `\`\` ${text} \`\`` : `\`${text}\``);

/** Padded as the formatter pads it. */
export function table(heading, rows) {
  const all = [heading, ...rows].map((row) => row.map((cell) => cell.replaceAll("|", "\\|")));
  const widths = heading.map((_, column) => Math.max(3, ...all.map((row) => textWidth(row[column]))));
  const line = (row) =>
    `| ${row.map((cell, column) => cell + " ".repeat(widths[column] - textWidth(cell))).join(" | ")} |`;
  return [all[0], widths.map((width) => "-".repeat(width)), ...all.slice(1)].map(line).join("\n");
}

/** The page with its last part, from this heading on, made afresh. */
export function withGenerated(page, heading, parts) {
  const [written] = page.split(`\n${heading}\n`);
  return `${written}\n${[heading, "Made from the code's own tables by `npm run docs`.", ...parts].join("\n\n")}\n`;
}
