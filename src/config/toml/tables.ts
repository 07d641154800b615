// Checking a TOML table against zod schemas. Keys may be in any letter case, and each fault names its key.
import * as z from "zod/mini";
import { isTable } from "../../model/values.ts";
import { complaint } from "../../protocol/issues.ts";
import type { Table } from "./parse.ts";

type Shape = Record<string, z.ZodMiniType>;

/** What to say of a key that is not in a table's shape. */
export type WhyUnknown = (key: string, known: string[]) => string;

export interface Fault {
  path: PropertyKey[];
  /** It follows the key in a sentence. */
  message: string;
}

/** Items of a list are counted from 1. */
export function sentence({ path, message }: Fault): string {
  const steps = path.map((step) => (typeof step === "number" ? `[${step + 1}]` : `.${String(step).slice(0, 80)}`));
  return `${steps.join("").slice(1)}${/^:/.test(message) ? "" : " "}${message}${/[.?]$/.test(message) ? "" : "."}`;
}

/** The value, or the first thing wrong with it. `path` is where it stands. */
export function check<T>(schema: z.ZodMiniType<T>, given: unknown, path: PropertyKey[]): { value: T } | Fault {
  const { data, error } = z.safeParse(schema, given, {
    error: (issue) => (issue.input === undefined ? "is missing" : complaint(issue as z.core.$ZodIssue)),
  });
  const issue = error?.issues[0];
  return issue ? { path: [...path, ...issue.path], message: issue.message } : { value: data as T };
}

function lowerKeys(given: unknown, shape: Shape, whyUnknown: WhyUnknown, report: (fault: Fault) => void): Table {
  const table: Table = Object.create(null);
  if (!isTable(given)) report({ path: [], message: "must be a table." });
  for (const [key, value] of Object.entries(isTable(given) ? given : {})) {
    const lower = key.toLowerCase();
    if (!Object.hasOwn(shape, lower)) report({ path: [key], message: whyUnknown(lower, Object.keys(shape)) });
    else if (lower in table) report({ path: [key], message: "is set twice, in different letter cases. Keep one." });
    else table[lower] = value;
  }
  return table;
}

/** A table that any fault refuses whole. */
export function wholeTable<S extends Shape>(
  shape: S,
  whyUnknown: WhyUnknown,
): z.ZodMiniType<z.infer<z.ZodMiniObject<S>>> {
  const lowered = z.transform((input: unknown, { issues }): unknown =>
    lowerKeys(input, shape, whyUnknown, (fault) => issues.push({ code: "custom", input, ...fault })),
  );
  return z.pipe(lowered, z.object(shape) as z.ZodMiniType<z.infer<z.ZodMiniObject<S>>>);
}

/** The keys of a table that are right. Each of the others adds a fault. */
export function validKeys<S extends Shape>(
  shape: S,
  whyUnknown: WhyUnknown,
  given: unknown,
  path: string[],
  faults: Fault[],
): { [K in keyof S]?: z.infer<S[K]> } {
  const report = (fault: Fault): number => faults.push({ ...fault, path: [...path, ...fault.path] });
  const valid = Object.entries(lowerKeys(given ?? {}, shape, whyUnknown, report)).flatMap(([key, inner]) => {
    const result = check(shape[key] as z.ZodMiniType, inner, [key]);
    if ("value" in result) return [[key, result.value]];
    report(result);
    return [];
  });
  return Object.fromEntries(valid);
}

/** A shape that gives each of these keys the same schema. */
export function each<K extends string, T>(keys: readonly K[], schema: T): Record<K, T> {
  return Object.fromEntries(keys.map((key) => [key, schema])) as Record<K, T>;
}

/** `schema`, for what `convert` makes of the value. */
export function converted<T>(convert: (given: unknown) => unknown, schema: z.ZodMiniType<T>): z.ZodMiniType<T> {
  return z.pipe(z.transform(convert), schema);
}
