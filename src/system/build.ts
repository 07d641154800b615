import { readFileSync } from "node:fs";
import { join } from "node:path";

// Both are filled in by the bundler. Every bundled file sits directly in dist/.
declare const __BUILT_AT__: number;
declare const __DIST__: string;

export interface Build {
  version: string;
  built_at: number;
}

/** A file that ships beside the running code. */
export function distFile(...parts: string[]): string {
  return join(__DIST__, ...parts);
}

export function currentBuild(): Build {
  const { version } = JSON.parse(readFileSync(distFile("..", "package.json"), "utf8")) as { version: string };
  return { version, built_at: __BUILT_AT__ };
}

/** By version, then by build time, so that a rebuilt checkout replaces its own daemon too. */
export function isNewer(ours: Build, theirs: Build): boolean {
  const rank = ({ version, built_at }: Build): number[] => {
    const [release = "", prerelease] = version.split("-");
    return [...release.split(".").map((part) => Number.parseInt(part, 10)), prerelease ? 0 : 1, built_at];
  };
  const other = rank(theirs);
  const difference = rank(ours)
    .map((part, index) => part - (other[index] ?? 0))
    .find((part) => part !== 0);
  return (difference ?? 0) > 0;
}
