import * as z from "zod/mini";
import { suggestion } from "../model/names.ts";
import { REGIONS } from "../model/screen/types.ts";
import { BLOCK_REASONS } from "../model/state.ts";
import { ANIMATIONS, type Animation, COLOUR_NAMES, COLOURS, colourOf, type Slot } from "./appearance.ts";
import type { KeySettings } from "./keys/keymap.ts";
import { millisecondsOf } from "./toml/strict.ts";
import { converted, type WhyUnknown, wholeTable } from "./toml/tables.ts";

const text = z.string().check(z.minLength(1));

const hint = (given: unknown, known: readonly string[]): string =>
  typeof given === "string" ? suggestion(given, known) : "";

/** One of a few words, in any letter case. */
export function word<const T extends string>(words: readonly T[]): z.ZodMiniType<T> {
  const error = ({ input }: { input?: unknown }): string => `must be one of ${words.join(", ")}.${hint(input, words)}`;
  return converted((value) => (typeof value === "string" ? value.toLowerCase() : value), z.enum(words, { error }));
}

export const notASetting: WhyUnknown = (key, known) => {
  const near = suggestion(key, known);
  const [home] = Object.entries(TABLES).find(([, settings]) => Object.hasOwn(settings, key)) ?? [];
  return home && !near ? `is not a setting here. It belongs under [${home}].` : `is not a setting.${near}`;
};

const MAX_PATTERN = 2000;
export const PATTERN_FLAGS = "imu";

const pattern = text.check(z.maxLength(MAX_PATTERN), (payload) => {
  try {
    new RegExp(payload.value, PATTERN_FLAGS);
  } catch (error) {
    payload.issues.push({ code: "custom", input: payload.value, message: (error as Error).message });
  }
});

/** Half a rule could read a screen wrongly, so a rule with any fault is left out whole. */
export const RULE = wholeTable(
  {
    kind: text,
    id: text,
    enabled: z.optional(z.boolean()),
    state: z.optional(word(["idle", "working", "blocked"])),
    reason: z.optional(word(BLOCK_REASONS)),
    region: z.optional(word(REGIONS)),
    match: z.optional(pattern),
    unless: z.optional(pattern),
    detail: z.optional(text),
  },
  notASetting,
);

/** `about` is its line in the manual. */
function setting<T>(
  about: string,
  schema: z.ZodMiniType<T>,
  fallback: NoInfer<T>,
): { about: string; schema: z.ZodMiniType<T>; fallback: T } {
  return { about, schema, fallback };
}

const colour = z.custom<string | number>(
  (value) => (typeof value === "string" || typeof value === "number") && colourOf(value) !== null,
  {
    error: ({ input }) =>
      `is not a colour. Give "default", a name, 0 to 255 or "#rrggbb".${hint(input, ["default", ...COLOUR_NAMES])}`,
  },
);
const COLOUR_USES: Record<Slot, string> = {
  heading: "Workspace headings",
  border: "Frames and their titles",
  subtle: "Labels, connectors and second-rank facts",
  muted: "Ordinary text, and idle rows",
  unknown: "Rows in that state",
  done: "Rows in that state",
  working: "Working rows whose vendor has no colour",
  waiting: "Rows in that state",
  blocked: "Blocked rows, and warnings",
  settling: "Rows in that state",
  retained: "The words `retained` and `unresolved`",
  failed: "Lost rows, and errors",
  stale: "The mark of a replaced program",
  selection: "The fill behind the selected row",
};
const colours = Object.entries(COLOURS).map(([slot, fallback]) => [
  slot,
  setting(COLOUR_USES[slot as Slot], colour, fallback),
]);
const animation = word(Object.keys(ANIMATIONS) as Animation[]);
const argv = z.array(z.string());

const rate = z.number().check(z.gte(0), z.lte(100_000));
const cacheRate = z.optional(rate);
/** Dollars for a million tokens. */
const PRICE = wholeTable(
  { input: rate, output: rate, cache_read: cacheRate, cache_write: cacheRate, cache_write_1h: cacheRate },
  // TOML reads [prices.gpt-5.1] as the table 1 inside gpt-5.
  (key, known) =>
    /^\d/.test(key) ? 'is not a price. Put a name that has a dot in quotes, as in "gpt-5.1".' : notASetting(key, known),
);

/** Tables whose keys are the user's to choose. */
export const OPEN_TABLES = {
  brands: colour,
  prices: PRICE,
  processes: z.string().check(z.regex(/^(none|\P{Cc}{0,2})$/iu, 'must be one character, or "none"')),
};

export const BACKENDS = ["tmux", "herdr"] as const;

/** Every other table and key of config.toml but `[keys]` and `[[rules]]`, with its default. */
export const TABLES = {
  daemon: {
    backend: setting(
      "Or [Herdr](herdr.md). `RADAR_CONTROL_BACKEND` overrides it. Read when the daemon starts",
      word(BACKENDS),
      "tmux",
    ),
    tmux_server: setting(
      "The name of Radar's own tmux server. Read when the daemon starts",
      text.check(z.regex(/^[\p{L}\p{N}_.-]+$/u, "must be a name of letters, digits, _ . -")),
      "radar",
    ),
  },
  adopt: {
    enabled: setting("Show the agents in [your own tmux](tmux.md)", z.boolean(), true),
    servers: setting("Up to 64 more servers, by name or socket path", z.array(text).check(z.maxLength(64)), []),
  },
  launch: {
    here: setting("Inside tmux or Herdr, launch as if with `--here`", z.boolean(), false),
  },
  recovery: {
    auto_start: setting(
      "[Bring agents back](lifecycle.md#resuming) unasked when their server has died",
      z.boolean(),
      false,
    ),
  },
  sleep: {
    after: setting(
      'Put an agent to [sleep](sleep.md) after it has been idle this long, such as `"30m"`',
      z.custom<string | number | false>(
        (given) => /^(off|never|false|0|)$/i.test(String(given)) || millisecondsOf(given) !== null,
        'must be a time such as "30m" or "2h", of at most 7 days, or "off"',
      ),
      "off",
    ),
  },
  notify: {
    desktop: setting("Notify through `notify-send`, or `osascript` on macOS", z.boolean(), true),
    terminal: setting(
      "What an open dashboard sends its terminal: `bell`, `osc9`, `osc777` or `none`",
      word(["bell", "osc9", "osc777", "none"]),
      "bell",
    ),
    command: setting("A program and its arguments, run for each event", argv, []),
    events: setting(
      "The types of event that it gets: `attention`, `quota`, `budget`, `backlog`, `device_paired`",
      z.array(word(["attention", "quota", "budget", "backlog", "device_paired"])),
      ["attention"],
    ),
    ntfy: setting(
      "The address of an [ntfy](web.md#ntfy) topic to notify",
      z.custom<string>(
        (given) =>
          given === "" || (typeof given === "string" && /^https?:\/\/[^/]+\/[^/?#]/.test(given) && URL.canParse(given)),
        'must be the address of a topic, such as "https://ntfy.sh/a-long-random-name"',
      ),
      "",
    ),
    ntfy_details: setting("Also give ntfy the command or the answer, which its server can read", z.boolean(), false),
    hold_seconds: setting(
      "[Hold](web.md#when-a-notification-is-held) a phone notification until you have pressed no key for this long",
      z.int().check(z.gte(0), z.lte(3600)),
      30,
    ),
  },
  tui: {
    launch_command: setting("What `L` runs at once. Empty, it asks for a task", argv, []),
    terminal: setting("What `f` opens when no client is attached, such as `['foot', '-e']`", argv, []),
    project_source: setting("Lists directories for `A`, within 3 s", argv, ["zoxide", "query", "-l"]),
    project_filter: setting("Keeps only the repositories among those, or `none`", word(["git", "none"]), "git"),
    confirm: setting("Ask before a stop, restart, close or delete", z.boolean(), true),
    snooze_minutes: setting("How long `z` snoozes an item", z.int().check(z.gte(1), z.lte(10_080)), 15),
  },
  colors: Object.fromEntries(colours) as Record<Slot, ReturnType<typeof setting<string | number>>>,
  appearance: {
    background: setting("Or `dark` or `light`", word(["auto", "dark", "light"]), "auto"),
    fps: setting("Steps of every animation in a second, 1 to 60", z.int().check(z.gte(1), z.lte(60)), 4),
    working: setting("The mark of that state", animation, "pulse"),
    waiting: setting("The mark of that state", animation, "clock"),
    blocked: setting("The mark of that state", animation, "none"),
    settling: setting("The mark of that state", animation, "orbit"),
    lost: setting("The mark of that state", animation, "none"),
    unknown: setting("The mark of that state", animation, "none"),
    command: setting("The mark of a running command", animation, "pulse"),
  },
};

type Tables = typeof TABLES;

export type Rule = z.infer<typeof RULE>;

export type Config = {
  [T in keyof Tables]: { [K in keyof Tables[T]]: Tables[T][K] extends { fallback: infer V } ? V : never };
} & {
  brands: Record<string, string | number>;
  prices: Record<string, z.infer<typeof PRICE>>;
  processes: Record<string, string>;
  keys: KeySettings;
  rules: Rule[];
};
