import * as z from "zod/mini";
import { REGIONS } from "../model/screen/types.ts";
import { BLOCK_REASONS } from "../model/state.ts";

const text = z.string().check(z.minLength(1));

/** One of a few words, in any letter case. */
function word<const T extends readonly [string, ...string[]]>(words: T): z.ZodMiniType<T[number]> {
  const lower = z.transform((value: unknown) => (typeof value === "string" ? value.toLowerCase() : value));
  return z.pipe(lower, z.enum(words, `must be one of ${words.join(", ")}`));
}

const MAX_PATTERN = 2000;
export const PATTERN_FLAGS = "imu";

const pattern = text.check(z.maxLength(MAX_PATTERN), (payload) => {
  try {
    new RegExp(payload.value, PATTERN_FLAGS);
  } catch (error) {
    payload.issues.push({ code: "custom", input: payload.value, message: (error as Error).message });
  }
});

export const RULE = {
  kind: text,
  id: text,
  enabled: z.optional(z.boolean()),
  state: z.optional(word(["idle", "working", "blocked"])),
  reason: z.optional(word(BLOCK_REASONS)),
  region: z.optional(word(REGIONS)),
  match: z.optional(pattern),
  unless: z.optional(pattern),
  detail: z.optional(text),
};

function setting<T>(schema: z.ZodMiniType<T>, fallback: NoInfer<T>): { schema: z.ZodMiniType<T>; fallback: T } {
  return { schema, fallback };
}

/** Every table and key of config.toml but `[[rules]]`, with its default. */
export const TABLES = {
  daemon: {
    tmux_server: setting(
      text.check(z.regex(/^[\p{L}\p{N}_.-]+$/u, "must be a name of letters, digits, _ . -")),
      "radar",
    ),
  },
  adopt: {
    enabled: setting(z.boolean(), true),
    servers: setting(z.array(text).check(z.maxLength(64)), []),
  },
  launch: {
    here: setting(z.boolean(), false),
  },
  recovery: {
    auto_start: setting(z.boolean(), false),
  },
  notify: {
    desktop: setting(z.boolean(), true),
    terminal: setting(word(["bell", "osc9", "osc777", "none"]), "bell"),
    command: setting(z.array(z.string()), []),
  },
};

type Tables = typeof TABLES;

export type Rule = z.infer<z.ZodMiniObject<typeof RULE>>;

export type Config = {
  [T in keyof Tables]: { [K in keyof Tables[T]]: Tables[T][K] extends { fallback: infer V } ? V : never };
} & { rules: Rule[] };
