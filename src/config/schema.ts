import * as z from "zod/mini";
import { suggestion } from "../model/names.ts";
import { REGIONS } from "../model/screen/types.ts";
import { BLOCK_REASONS } from "../model/state.ts";
import { ANIMATIONS, type Animation, BRANDS, COLOUR_NAMES, COLOURS, colourOf, type Slot } from "./appearance.ts";
import type { KeySettings } from "./keys/keymap.ts";

const text = z.string().check(z.minLength(1));

/** One of a few words, in any letter case. */
export function word<const T extends string>(words: readonly T[]): z.ZodMiniType<T> {
  const lower = z.transform((value: unknown) => (typeof value === "string" ? value.toLowerCase() : value));
  const error = ({ input }: { input?: unknown }): string =>
    `must be one of ${words.join(", ")}.${suggestion(String(input), words)}`;
  return z.pipe(
    lower,
    z.custom<T>((value) => words.includes(value as T), { error }),
  );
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

const colour = z.custom<string | number>(
  (value) => (typeof value === "string" || typeof value === "number") && colourOf(value) !== null,
  {
    error: ({ input }) =>
      `is no colour. Give "default", a name, 0 to 255 or "#rrggbb".${suggestion(String(input), ["default", ...COLOUR_NAMES])}`,
  },
);
const colours = Object.entries(COLOURS).map(([slot, fallback]) => [slot, setting(colour, fallback)]);
const animation = word(Object.keys(ANIMATIONS) as Animation[]);
const argv = z.array(z.string());

/** Tables whose keys are the user's to choose. */
export const OPEN_TABLES = {
  brands: { schema: colour, fallback: BRANDS },
  processes: {
    schema: z.string().check(z.regex(/^(none|\P{Cc}{0,2})$/iu, 'must be one character, or "none"')),
    fallback: {},
  },
};

export const BACKENDS = ["tmux", "herdr"] as const;

/** Every other table and key of config.toml but `[keys]` and `[[rules]]`, with its default. */
export const TABLES = {
  daemon: {
    backend: setting(word(BACKENDS), "tmux"),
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
    command: setting(argv, []),
  },
  tui: {
    launch_command: setting(argv, []),
    terminal: setting(argv, []),
    project_source: setting(argv, ["zoxide", "query", "-l"]),
    project_filter: setting(word(["git", "none"]), "git"),
    confirm: setting(z.boolean(), true),
    snooze_minutes: setting(z.int().check(z.gte(1), z.lte(10_080)), 15),
  },
  colors: Object.fromEntries(colours) as Record<Slot, ReturnType<typeof setting<string | number>>>,
  appearance: {
    background: setting(word(["auto", "dark", "light"]), "auto"),
    fps: setting(z.int().check(z.gte(1), z.lte(60)), 10),
    working: setting(animation, "pulse"),
    waiting: setting(animation, "clock"),
    blocked: setting(animation, "none"),
    settling: setting(animation, "orbit"),
    lost: setting(animation, "none"),
    unknown: setting(animation, "none"),
    command: setting(animation, "pulse"),
  },
};

type Tables = typeof TABLES;

export type Rule = z.infer<z.ZodMiniObject<typeof RULE>>;

export type Config = {
  [T in keyof Tables]: { [K in keyof Tables[T]]: Tables[T][K] extends { fallback: infer V } ? V : never };
} & {
  brands: Record<string, string | number>;
  processes: Record<string, string>;
  keys: KeySettings;
  rules: Rule[];
};
