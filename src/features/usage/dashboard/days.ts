// The Usage view: a bar for each day, the newest first.

import { type Machine, machinesIn, onHost } from "../../../client/machines.ts";
import { missingFrom, otherMachines, wantsOn } from "../../../dashboard/every-host.ts";
import { layOut } from "../../../dashboard/layout.ts";
import { openHelp } from "../../../dashboard/overlays/help.ts";
import { type Handle, moved, overlay } from "../../../dashboard/overlays/kind.ts";
import { answerTo, failureOf, want } from "../../../dashboard/requests.ts";
import type { Dashboard, Step } from "../../../dashboard/state.ts";
import type { Theme } from "../../../dashboard/style/theme.ts";
import { drawCentred, drawPanel, paragraph, WHEEL_ROWS } from "../../../dashboard/widgets/shapes.ts";
import { costWords, tokensIn, tokenWords, type Usage } from "../../../model/usage.ts";
import { inset } from "../../../terminal/frame.ts";
import { type Line, span } from "../../../terminal/spans.ts";
import { addUp, dayOf, daysAgo, pricedPart, totalOf, type UsageReport } from "../model/totals.ts";
import { caveatsOf } from "../model/words.ts";

interface View {
  /** Null: cost, unless nothing has one. */
  measure: "cost" | "tokens" | null;
  scroll: number;
}

const DAYS = 90;
const REFRESH_MS = 15_000;
const WEEKDAYS = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];
const EIGHTHS = " ▏▎▍▌▋▊▉";
const [COST_COLUMNS, TOKEN_COLUMNS] = [11, 7];

let zoneName: string | undefined;

/** Asking for the system's zone by name takes 20 ms, and only another machine needs it. */
function zoneFor(host: string): string | undefined {
  if (host !== "local") zoneName ??= Intl.DateTimeFormat().resolvedOptions().timeZone;
  return process.env.TZ || (host === "local" ? undefined : zoneName);
}

const asking =
  ({ now }: Dashboard) =>
  ({ host }: Pick<Machine, "host">) =>
    want(
      "radar.usage.get",
      { ...onHost(host), since: daysAgo(now, DAYS - 1).getTime(), time_zone: zoneFor(host) },
      { everyMs: REFRESH_MS },
    );

/** Of each machine that has answered. */
const reportsIn = (state: Dashboard): [string, UsageReport][] =>
  machinesIn(state.sections).flatMap((machine) => {
    const report = machine.reachable && answerTo(state, asking(state)(machine))?.usage;
    return report ? [[machine.host, report]] : [];
  });

/** It waits for this machine's, so that a total never lacks that unsaid. */
function reportIn(state: Dashboard): UsageReport | undefined {
  const reports = reportsIn(state);
  return reports[0]?.[0] === "local" ? addUp(reports) : undefined;
}

/** What each machine has in the total, and which are not in it. */
function machineLines(state: Dashboard, width: number): Line[] {
  if (otherMachines(state).length === 0) return [];
  const { theme } = state;
  const reports = new Map(reportsIn(state));
  const shares = [...reports].map(([host, { total }]) => `${host} ${costWords(total)}`);
  return [
    ...paragraph(`${DAYS} days: ${shares.join(" · ")}`, width, 3, theme.subtle),
    ...missingFrom(state, asking(state), (host) => reports.has(host)).flatMap((text) =>
      paragraph(text, width, 2, theme.warning),
    ),
    [],
  ];
}

const measureOf = ({ measure }: View, report: UsageReport | undefined): "cost" | "tokens" =>
  measure ?? (report && pricedPart(report.total) === 0 ? "tokens" : "cost");

/** Anything above nothing shows. */
function bar(share: number, columns: number): string {
  const eighths = share > 0 && columns > 0 ? Math.max(1, Math.round(share * columns * 8)) : 0;
  return ("█".repeat(eighths >> 3) + EIGHTHS[eighths % 8]).trimEnd();
}

function dayLines(report: UsageReport, measure: "cost" | "tokens", now: number, width: number, theme: Theme): Line[] {
  const amount: (usage: Usage) => number = measure === "cost" ? pricedPart : tokensIn;
  const byDay = new Map(report.rows.map((row) => [row.key ?? "", row]));
  const dates = Array.from({ length: DAYS }, (_, ago) => daysAgo(now, ago));
  const usedOn = (date: Date): Usage | undefined => byDay.get(dayOf(date.getTime()));
  const shown = dates.slice(0, Math.max(7, dates.findLastIndex(usedOn) + 1));
  const most = Math.max(...shown.map((date) => amount(usedOn(date) ?? totalOf([]))));
  const figures = (label: string, usage: Usage | undefined): Line => [
    span(label.padEnd(9), theme.subtle),
    span((usage ? costWords(usage) : "-").padStart(COST_COLUMNS), usage ? theme.muted : theme.subtle),
    span((usage ? tokenWords(tokensIn(usage)) : "-").padStart(TOKEN_COLUMNS), theme.subtle),
  ];
  const columns = width - 9 - COST_COLUMNS - TOKEN_COLUMNS - 1;
  return [
    [span(" ".repeat(9) + "cost".padStart(COST_COLUMNS) + "tokens".padStart(TOKEN_COLUMNS), theme.heading)],
    ...[7, 30, DAYS].map((days) =>
      figures(`${days} days`, totalOf(dates.slice(0, days).flatMap((date) => usedOn(date) ?? []))),
    ),
    ...[...caveatsOf(report.total), ...(report.problems ?? [])].flatMap((text) =>
      paragraph(text, width, 3, theme.subtle),
    ),
    [],
    ...shown.map((date) => {
      const usage = usedOn(date);
      const label = `${WEEKDAYS[date.getDay()]} ${dayOf(date.getTime()).slice(5)}`;
      return [...figures(label, usage), span(` ${bar(usage ? amount(usage) / most : 0, columns)}`, theme.accent)];
    }),
  ];
}

function measured(state: Dashboard, view: View): { lines: Line[]; page: number; last: number } {
  const { width, height } = inset(layOut(state).body, 2, 1);
  const report = reportIn(state);
  const lines = report
    ? [...machineLines(state, width), ...dayLines(report, measureOf(view, report), state.now, width, state.theme)]
    : [];
  return { lines, page: height, last: Math.max(0, lines.length - height) };
}

const USAGE: Handle<View> = overlay({
  keys: "usage",
  covers: "body",
  wants: (state) => wantsOn(machinesIn(state.sections), asking(state)),
  onAction(state, view, action) {
    if (action === "close") return [USAGE.close(state)];
    if (action === "help") return [openHelp(state, ["usage"])];
    if (action === "measure")
      return [USAGE.change(state, { measure: measureOf(view, reportIn(state)) === "cost" ? "tokens" : "cost" })];
    const { page, last } = measured(state, view);
    return [USAGE.change(state, { scroll: moved(action, view.scroll, page, last) ?? 0 })];
  },
  draw(scene, view, body) {
    const { state, frame, theme } = scene;
    const { lines, last } = measured(state, view);
    const [area, at] = [inset(body, 2, 1), Math.min(view.scroll, last)];
    const [counted, all] = [reportsIn(state).length, machinesIn(state.sections).length];
    const where = all === 1 ? "this machine" : `${counted === all ? "" : `${counted} of `}${all} machines`;
    const title = `Usage on ${where} · ${measureOf(view, reportIn(state))} by day`;
    drawPanel(scene, body, true, title, at < last ? "more ↓" : "");
    const waiting = failureOf(state, asking(state)({ host: "local" })) ?? "Reading the transcripts…";
    if (lines.length === 0) drawCentred(scene, area, paragraph(waiting, area.width, 5, theme.subtle));
    frame.writeLines(area, lines.slice(at));
    const wheel = (now: Dashboard, step: number): Step => [
      USAGE.change(now, { scroll: Math.max(0, Math.min(last, at + step * WHEEL_ROWS)) }),
    ];
    scene.mouseAreas.push({ area, wheel });
  },
});

export const openUsage = (state: Dashboard): Step => [USAGE.open(state, { measure: null, scroll: 0 })];
