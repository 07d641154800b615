// What each key of a harness or a profile may hold.
import * as z from "zod/mini";
import { messageOf } from "../../../model/errors.ts";
import { suggestion } from "../../../model/names.ts";
import { FIELDS, type Field, KEYS, type Key } from "./fields.ts";
import { parseSchedule } from "./schedule.ts";

const MAX_INTEGER = 1_000_000;
const NOT_LIST = 'must be a list of texts, such as ["a", "b"].';
const NOT_INTEGER = `must be a whole number from 0 to ${MAX_INTEGER}.`;

function text(wanted: string, choices?: readonly string[]): z.ZodMiniString<string> {
  const plain = z.string(wanted).check(z.refine((value) => !value.includes("\0"), wanted));
  if (!choices) return plain;
  const why = (wrong: string): string =>
    `cannot be ${JSON.stringify(wrong.slice(0, 80))}.${suggestion(wrong, choices) || ` It can be ${choices.join(", ")}.`}`;
  return plain.check(
    z.toLowerCase(),
    z.refine((word) => choices.includes(word), { error: ({ input }) => why(String(input)) }),
  );
}

export function schemaOf({ type, choices }: Pick<Field, "type" | "choices">): z.ZodMiniType {
  if (type === "boolean") return z.boolean("must be true or false.");
  if (type === "integer") return z.int(NOT_INTEGER).check(z.gte(0, NOT_INTEGER), z.lte(MAX_INTEGER, NOT_INTEGER));
  if (type === "list") return z.array(text(NOT_LIST, choices), NOT_LIST);
  return text(`must be ${type === "path" ? "a path" : "text"} in quotes.`, choices);
}

const notBlank = z.regex(/\S/, "is blank. Fill it in, or remove it.");

const isSchedule = z.check<string>(({ value, issues }) => {
  try {
    parseSchedule(value);
  } catch (error) {
    const message = `${JSON.stringify(value.slice(0, 80))} is not valid: ${messageOf(error)}.`;
    issues.push({ code: "custom", input: value, message });
  }
});

const CHECKS: { [K in Key]?: z.core.$ZodCheck<string> } = {
  prompt: notBlank,
  prompt_file: notBlank,
  workdir: notBlank,
  env_file: notBlank,
  tmux_socket: notBlank,
  model: z.regex(/^[^\s-]\S*$/, "must be one word."),
  schedule: isSchedule,
};

let harness: Record<string, z.ZodMiniType> | undefined;

/** Made on first use, which the dashboard's first frame does not wait for. */
export function harnessShape(): Record<string, z.ZodMiniType> {
  harness ??= Object.fromEntries(
    KEYS.map((key) => {
      const [schema, check] = [schemaOf(FIELDS[key]), CHECKS[key]];
      return [key, check ? (schema as z.ZodMiniString).check(check) : schema];
    }),
  );
  return harness;
}

export const profileShape = (): Record<string, z.ZodMiniType> => ({
  description: schemaOf({ type: "text" }),
  harnesses: schemaOf({ type: "list" }),
  autostart: schemaOf({ type: "boolean" }),
});
