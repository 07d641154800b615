// Tells a test that was added from one that was taken away, changed or switched off.

/** The lines of one stretch of a diff. */
export interface Hunk {
  removed: string[];
  added: string[];
}

const TEST_FOLDER = /(^|\/)(tests?|specs?|__tests__|__snapshots__|testdata|e2e)\//i;
const TEST_NAME =
  /(^|[/._-])(tests?|specs?)([._-][^/]*)?\.\w+$|[a-z]Tests?\.\w+$|\.(snap|bats|golden)$|(^|\/)conftest\.py$/;

export const isTestFile = (path: string): boolean =>
  (TEST_FOLDER.test(path) || TEST_NAME.test(path)) && !/(\.md|\.gitignore|\.gitkeep)$/i.test(path);

/** These silence other tests than their own, so they count in a new file too. */
const SILENCES =
  /(\b(it|test|describe|context|suite)|^\s*[\w.]+)\.only[.(]|(?<![.\w])f(it|describe)\(\s*["'`]|\b(process|sys|os)\._?exit\(\s*0?\s*\)|\bos\.Exit\(0\)|\bexitCode\s*=\s*0|\bdef pytest_(collect|runtest|session|ignore|pyfunc)|\bcollect_ignore/;
const SKIPS =
  /(\b(it|test|describe|context|suite|t|ctx|this|self|pytest|unittest|mark)|^@?[\w.]+)\.(skip(If|if|Unless|Test)?|todo|fails|failing)\b|^@skip|\bskip["']?\s*:(?!\s*(\d|false))|\btodo["']?\s*:\s*true|\bx(it|test|describe)\b|\bxfail\b|expectedFailure|\bSkip(f|Now|Test)?\(|#\[ignore|@(Disabled|Ignore)\b|^(return|exit|skip)( 0)?;?$|^exit\(0?\)/;
const IMPORT = /^(import|from|use|using)\b|\brequire\(/;
const REMARK = /^(\/\/|#(?!\[)|$)/;

const bare = (line: string): string => line.trim().replace(/[,;]$/, "");
const namesIn = (line: string): string[] => line.match(/[\w./@-]+/g) ?? [];

/** Opens something that another stretch closes, such as a comment or an `if`, with old lines inside. */
function wraps({ added, removed }: Hunk): boolean {
  const balance = (lines: readonly string[]): string => {
    const text = lines.join("\n");
    const code = text.replace(
      /\\.|\[[{}]+\]|`(?:\\.|[^`\\])*`|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|(\/\/|# ).*/g,
      "",
    );
    const count = (part: string): number => code.split(part).length;
    return `${count("{") - count("}")} ${count("/*") - count("*/")} ${text.split('"""').length % 2} ${count("`") % 2}`;
  };
  return balance(added) !== balance(removed);
}

export const silencesOthers = (hunks: readonly Hunk[]): boolean =>
  hunks.some(({ added }) => added.some((line) => SILENCES.test(line)));

/** An old line may be indented anew, and an import may gain names. */
export function weakens(hunks: readonly Hunk[]): boolean {
  const isKept = (line: string, added: readonly string[]): boolean =>
    REMARK.test(bare(line)) ||
    added.some((other) => bare(other) === bare(line)) ||
    (IMPORT.test(bare(line)) && namesIn(line).every((name) => added.flatMap(namesIn).includes(name)));
  return hunks.some(
    (hunk) =>
      wraps(hunk) ||
      hunk.removed.some((line) => !isKept(line, hunk.added)) ||
      hunk.added.some((line) => !isKept(line, hunk.removed) && (SKIPS.test(line.trim()) || SILENCES.test(line))) ||
      hunk.added.some((line) => /^\/\/\s*(go:build|\+build)/.test(line)),
  );
}

/** Rust keeps tests in the file that they test, so only their own marks tell. */
export function dropsInlineTests(hunks: readonly Hunk[]): boolean {
  const count = (side: keyof Hunk, mark: RegExp): number =>
    hunks.flatMap((hunk) => hunk[side]).filter((line) => mark.test(line)).length;
  const lost = (mark: RegExp): number => count("removed", mark) - count("added", mark);
  return lost(/#\[(\w+::)?test\b|#\[cfg\(test\)/) > 0 || lost(/\bassert\w*!/) > 0 || lost(/#\[ignore/) < 0;
}
