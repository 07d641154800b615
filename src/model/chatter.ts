// History as a person wants to read it: what the agent did, without a line for each tick of a clock.

const SPINNER = /^(\s*)[\u2800-\u28ff✢✳✶✷✸✹✺✻✼✽◐◓◑◒◴◵◶◷◜◝◞◟] /;
/** Frames that are also bullets. They count as a spinner only on a line that says that it is still going. */
const BULLET = /^(\s*)[·*•∗|/\\-] (?=.*(?:…|\.\.\.))/;
const TIMER = /(?<![\w.:=/-])(?:\d+h ?)?(?:\d+m ?)?\d+(?:\.\d)?s\b|(?<=[([])\d?\d:\d\d(?=[)\] ])/g;
const PROGRESS = /(?<![\w.])\d+(?:\.\d+)?(?:%|k? tokens)|[█▉▊▋▌▍▎▏▓▒░━╸]+ *|\[[=#>. -]{5,}\]|[↑↓] /g;
const FRACTION = /\b\d+ ?\/ ?\d+\b/g;
const MAY_TICK = /\d(?:s\b|%|k? tokens|:\d\d[)\] ])|^\s*[^\w\s] /;

interface Status {
  /** The line without whatever ticks. */
  rest: string;
  /** Seconds or percent, which only rise within one run. */
  reading: number;
}

function readingOf(line: string): number {
  const timer = line.match(TIMER)?.[0];
  if (!timer) return Number.parseFloat(/[\d.]+%/.exec(line)?.[0] ?? "0");
  return (timer.match(/[\d.]+/g) ?? []).reduce((seconds, part) => seconds * 60 + Number(part), 0);
}

/** Without one of these, a time or a share is just something that a program printed. */
const IN_PROGRESS = /\0|…|\.\.\.|[([][^)\]]*\d(?:s|:\d\d)\b|[█▓░━]|\[[=#>. -]{5,}\]|ing\b/;

/** Null for a line with nothing in it that ticks. */
function statusOf(line: string): Status | null {
  const still = line.replace(SPINNER, "$1\0").replace(BULLET, "$1\0");
  if (!IN_PROGRESS.test(still)) return null;
  const masked = still.replace(TIMER, "\0").replace(PROGRESS, "\0");
  const rest = SPINNER.test(line) ? masked.replace(FRACTION, "\0").replace(/\.+$/, "") : masked;
  return rest === line ? null : { rest: rest.replace(/\0[\0\s]*/g, "\0"), reading: readingOf(line) };
}

const NUMBER_AT = /[\d.]*(?:[smh%:/]|k| tokens| \/)|\D|$/y;

/** A quick test that spares most lines a closer look: where they first differ is no plain number. */
function mayTick(earlier: string, line: string): boolean {
  let at = 0;
  while (at < line.length && line.charCodeAt(at) === earlier.charCodeAt(at)) at++;
  NUMBER_AT.lastIndex = at;
  return NUMBER_AT.test(line) && MAY_TICK.test(line);
}

function isNextTick(earlier: string, line: string): boolean {
  const [before, after] = mayTick(earlier, line) ? [statusOf(earlier), statusOf(line)] : [];
  return !!before && before.rest === after?.rest && after.reading >= before.reading;
}

/**
 * The indexes of the lines to keep: none that is empty, and the last of each run that differ only in a counter or a
 * spinner. The lines have no spaces at their ends.
 */
export function unchattered(lines: readonly string[]): number[] {
  const kept: number[] = [];
  for (const [index, line] of lines.entries()) {
    if (line === "") continue;
    if (isNextTick(lines[kept.at(-1) ?? -1] ?? "", line)) kept.pop();
    kept.push(index);
  }
  return kept;
}
