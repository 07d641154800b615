// Reading a TOML file in which any fault refuses the whole, because half of it could do the wrong thing.

import * as z from "zod/mini";
import type { ErrorCode } from "../../model/error-codes.ts";
import { RadarError } from "../../model/errors.ts";
import { suggestion } from "../../model/names.ts";
import { parseToml } from "./parse.ts";
import { check, converted, sentence, type WhyUnknown } from "./tables.ts";

const MAX_CHARACTERS = 256 * 1024;
const MAX_DURATION_MS = 7 * 86_400_000;
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const NOT_TEXT = "must be text in quotes, and not blank.";

export const notAKey: WhyUnknown = (key, known) =>
  `is not a key here.${suggestion(key, known) || ` The keys are: ${known.join(", ")}.`}`;

/** Every fault is thrown with this `code`, and names the file. */
export function parseStrictly<T>(schema: z.ZodMiniType<T>, text: string, file: string, code: ErrorCode): T {
  const refuse = (problem: string): Error => new RadarError(code, `${file}: ${problem}`);
  if (text.length > MAX_CHARACTERS) throw refuse("it is over 256 KiB.");
  const result = check(schema, parseToml(text.replace(/^\ufeff/, "").replaceAll("\r\n", "\n"), refuse), []);
  if ("value" in result) return result.value;
  throw refuse(sentence(result).trimStart());
}

/** `missing` says how to add it, for a key that is required. */
function exactText(most = 4096, missing = ""): z.ZodMiniString<string> {
  return z.string({ error: ({ input }) => (input === undefined ? `is missing. ${missing}` : NOT_TEXT) }).check(
    z.regex(/\S/, NOT_TEXT),
    z.refine((value) => !/[^\P{Cc}\t\n]/u.test(value), "holds a control character. Remove it."),
    z.refine((value) => value.length <= most, `is over its limit of ${most} characters.`),
  );
}

export const text = (most?: number, missing?: string): z.ZodMiniType<string> =>
  exactText(most, missing).check(z.trim());

/** One value stands for a list of one. */
export function list<T>(item: z.ZodMiniType<T>, most: number): z.ZodMiniType<T[]> {
  return converted(
    (given) => [given ?? []].flat(),
    z.array(item).check(z.maxLength(most, `has more than ${most} entries.`)),
  );
}

export const texts = list(exactText(), 256);

/** Patterns of paths, from the top of the repository. */
export const patterns = list(
  exactText().check(
    z.refine((pattern) => !/(^|\/)\.\.(\/|$)|^(~|!|\/\/)|^\.?\/?$/.test(pattern), {
      error: ({ input }) => `is ${JSON.stringify(input)}. Name paths inside the repository, without .. ~ or !.`,
    }),
  ),
  256,
);

export const count = (most: number): z.ZodMiniType<number> => {
  const wanted = `must be a whole number from 1 to ${most}.`;
  return z.int(wanted).check(z.gte(1, wanted), z.lte(most, wanted));
};

export function millisecondsOf(given: unknown): number | null {
  const words = (typeof given === "number" ? `${given}s` : typeof given === "string" ? given : "")
    .toLowerCase()
    .replaceAll(" ", "");
  const parts = [...words.slice(0, 64).matchAll(/(\d+(?:\.\d+)?)(ms|[smhd])/gy)];
  const ms = parts.reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (UNIT_MS[unit] ?? 0), 0);
  return parts.map(([part]) => part).join("") === words && ms >= 1 && ms <= MAX_DURATION_MS ? Math.round(ms) : null;
}

/** In milliseconds, from a number of seconds or from text such as `"1m30s"`. */
export const duration = converted(
  millisecondsOf,
  z.number('must be a number of seconds, or a time such as "90s", "10m" or "1h30m": above zero, and at most 7 days.'),
);
