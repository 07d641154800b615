import { parseToml, type Table } from "../../../config/toml/parse.ts";
import { RadarError } from "../../../model/errors.ts";
import { type Declarations, readDeclarations } from "../model/entries.ts";

export const MAX_FILE_BYTES = 1 << 20;
const MAX_HARNESSES = 1000;
const MAX_DEPTH = 32;

/** The file as a whole cannot be used. */
export class BrokenFile extends RadarError {
  constructor(
    message: string,
    readonly line: number | null = null,
  ) {
    super("bad_harness_file", message);
  }
}

export function parseDocument(text: string): Table {
  const refuse = (problem: string, line: number | null): Error => new BrokenFile(problem, line);
  return parseToml(text, refuse, { maxDepth: MAX_DEPTH, integersAsBigInt: "asNeeded" });
}

export function parseHarnesses(text: string, kinds: readonly string[]): Declarations {
  const document = parseDocument(text);
  const tables = Object.values(document).reduce((sum: number, value) => sum + 1 + Object.keys(Object(value)).length, 0);
  const declarations = tables > 30 * MAX_HARNESSES ? null : readDeclarations(document, kinds);
  if (declarations && Math.max(declarations.entries.length, declarations.profiles.length) <= MAX_HARNESSES)
    return declarations;
  throw new BrokenFile(`it declares over ${MAX_HARNESSES} harnesses or profiles, the most that Radar keeps.`);
}
