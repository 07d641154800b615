import { dialogHeading, plainText, readChoices, readDialog } from "./dialog.ts";
import { summaryOf } from "./request.ts";
import { hasStrayRow, NO_LAYOUT, oneLine, trimRows } from "./rows.ts";
import type { Condition, ScreenRule, ScreenSpec } from "./rules.ts";
import type { Layout, Region, Screen, ScreenReading } from "./types.ts";

// Enough for a dialog or an input box with its footer, and little of the transcript.
const BOTTOM_ROWS = 12;
// A panel's frame and padding take up to this many of the screen's columns.
const PANEL_PADDING = 4;
const MAX_DETAIL_CHARS = 240;

const NO_READING: ScreenReading = {
  activity: null,
  reason: null,
  detail: null,
  rule: null,
  weak: false,
  draft: null,
  dialog: null,
  ending: null,
  background: null,
  model: null,
  transcript: "",
};

type Matcher = (condition: Condition) => RegExpMatchArray | null;

/** Layouts rely on this: no trailing blanks on a row, and no blank rows at the end. */
function tidy(screen: Screen): Screen {
  const lines = screen.lines.map((row) => row.trimEnd().replaceAll("\u00a0", " "));
  while (lines.at(-1) === "") lines.pop();
  return { ...screen, title: screen.title.trim(), lines };
}

function bottomRows(screen: Screen): string[] {
  return screen.lines.filter((row) => row !== "").slice(-BOTTOM_ROWS);
}

function regionText(region: Region, screen: Screen, layout: Layout): string | null {
  switch (region) {
    case "title":
      return screen.title;
    case "screen":
      return screen.lines.join("\n");
    case "bottom":
      return bottomRows(screen).join("\n");
    case "dialog":
      return layout.panel && trimRows(layout.panel).join("\n");
    case "input":
      return layout.draft;
    default:
      return layout.draft === null ? null : layout[region].join("\n");
  }
}

function matcherFor(screen: Screen, layout: Layout): Matcher {
  const texts: Partial<Record<Region, string | null>> = {};
  return ({ region, match, unless }) => {
    texts[region] ??= regionText(region, screen, layout);
    const text = texts[region];
    if (text === null) return null;
    const found = text.match(match);
    return found && unless && text.search(unless) >= 0 ? null : found;
  };
}

function shortLine(text: string | null | undefined): string | null {
  const line = oneLine(text?.replace(/^ *│|│$/gm, "") ?? "");
  if (line.length <= MAX_DETAIL_CHARS) return line || null;
  return `${[...line].slice(0, MAX_DETAIL_CHARS - 1).join("")}…`;
}

function firstValue(conditions: readonly Condition[] | undefined, matches: Matcher): string | null {
  for (const condition of conditions ?? []) {
    const value = matches(condition)?.[1];
    if (value !== undefined) return value;
  }
  return null;
}

function readEnding(spec: ScreenSpec, matches: Matcher): Partial<ScreenReading> {
  for (const { outcome, match } of spec.endings ?? []) {
    const found = matches({ region: "notice", match });
    if (found) return outcome === "error" ? { ending: outcome, detail: shortLine(found[1]) } : { ending: outcome };
  }
  return {};
}

function filled(detail: string | undefined, groups: readonly (string | undefined)[]): string | undefined {
  return detail?.replace(/\$(\d)/g, (_, group: string) => groups[Number(group)]?.trim() ?? "");
}

function readBlock(rule: ScreenRule, found: RegExpMatchArray, screen: Screen, layout: Layout): Partial<ScreenReading> {
  const reason = rule.reason ?? "dialog";
  if (reason === "usage-limit" && !layout.panel) return { reason };
  const rows = layout.panel ?? bottomRows(screen);
  const width = screen.lines.reduce((widest, row) => Math.max(widest, row.length), 0) - PANEL_PADDING;
  const list = layout.list ?? readChoices(rows, width);
  const read = readDialog(rows, list);
  // A permission with no choices in sight runs off the bottom of the pane.
  const clipped = layout.panel
    ? reason === "permission" && list.choices.length === 0
    : screen.lines.filter(Boolean).length > rows.length;
  const dialog = { ...read, ...layout.traits, cut: !!(read.cut || layout.traits?.cut || rule.cut || clipped) };
  if (reason !== "permission") {
    const heading = layout.panel && dialogHeading(rows);
    return { reason, dialog, detail: shortLine(filled(rule.detail, found)) ?? shortLine(heading) };
  }

  // A command can hold anything, so it is taken to run all the way down to the choices.
  const above = rule.region === "dialog" && trimRows(rows.slice(0, list.start)).join("\n").match(rule.match);
  const groups = Array.from(above || found, (group) => plainText(group?.split("\n") ?? []));
  const shown = groups[1] ?? "";
  const named = rule.asks && shown === "" ? null : filled(rule.detail, groups)?.replace(/: $/, "");
  const summary = named || (layout.panel && dialog.text);
  return {
    reason,
    detail: summary && summaryOf(summary, dialog.cut && rule.asks !== "file"),
    dialog: { ...dialog, ...(rule.asks && { subject: { type: rule.asks, shown } }) },
  };
}

/** What one screen says, by the first rule of `spec` that matches it. */
export function readScreen(spec: ScreenSpec, captured: Screen): ScreenReading {
  const screen = tidy(captured);
  if (spec.layout && screen.lines.length === 0) return { ...NO_READING };
  const layout = spec.layout ? spec.layout(screen) : NO_LAYOUT;
  if (!layout) return { ...NO_READING };

  const matches = matcherFor(screen, layout);
  const background = firstValue(spec.background, matches);
  const mode = layout.draft !== null && Object.entries(spec.modes ?? {}).find(([, sign]) => matches(sign))?.[0];
  const facts: ScreenReading = {
    ...NO_READING,
    draft: layout.draft,
    ...(layout.blankRows && { blankRows: layout.blankRows }),
    background: background === null ? null : Number(background),
    model: firstValue(spec.model, matches),
    ...(mode && { mode }),
    transcript: trimRows(layout.transcript).join("\n"),
    ...(spec.commandMode && matches(spec.commandMode) && { insertKey: spec.commandMode.key }),
    ...(spec.willResume && matches(spec.willResume) && { willResume: true }),
  };
  for (const rule of spec.rules) {
    const found = matches(rule);
    if (!found || rule.also?.some((condition) => !matches(condition))) continue;
    const detail = shortLine(filled(rule.detail, found));
    const reading = { ...facts, activity: rule.state, rule: rule.id, detail };
    if (rule.state === "blocked")
      return { ...reading, ...(rule.aside && { aside: true }), ...readBlock(rule, found, screen, layout) };
    if (rule.state === "working") return rule.chore ? { ...reading, chore: true } : reading;
    if (hasStrayRow(layout.footer)) return { ...NO_READING };
    return { ...reading, weak: rule.weak ?? false, ...readEnding(spec, matches) };
  }
  return facts;
}
