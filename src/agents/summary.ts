// What help texts and the dashboard need to know of the kinds. Export only JSON values: the build runs this module
// and bundles its values in its place, so that importing it loads no kind's screen rules or feeds.
import type { Brand, Kind } from "./kind.ts";
import { KINDS } from "./kinds.ts";
import { OTHER_BRANDS } from "./others/index.ts";

const namesOf = (has: (kind: Kind) => unknown): string[] => KINDS.filter(has).map(({ name }) => name);
const anyOf = (names: string[]): string => new Intl.ListFormat("en-GB", { type: "disjunction" }).format(names);

export const KIND_NAMES = namesOf(() => true);
/** The kinds that Radar can prompt. */
export const DRIVEN = namesOf(({ input }) => input);
export const ANY_DRIVEN = anyOf(DRIVEN);
export const INTEGRATED = namesOf(({ integration }) => integration);
export const ANY_INTEGRATED = anyOf(INTEGRATED);
export const USAGE_KINDS = namesOf(({ usage }) => usage);
export const HOME_VARIABLES = KINDS.flatMap(({ homeVariables = [] }) => homeVariables);
export const HARNESS_ALIASES = KINDS.flatMap(({ harnessAlias }) => harnessAlias ?? []);

export const BRANDS: Record<string, Brand> = {
  ...Object.fromEntries(KINDS.map(({ name, brand }) => [name, { mark: name.charAt(0).toUpperCase(), ...brand }])),
  ...OTHER_BRANDS,
};

/** The defaults of `[brands]`. */
export const BRAND_COLOURS: Record<string, string> = Object.fromEntries(
  Object.entries(BRANDS)
    .flatMap(([name, { colour }]) => (colour ? [[name, colour]] : []))
    .sort(),
);

/** For the build. */
export const EXTENSIONS = KINDS.flatMap(({ extensions = {} }) => Object.entries(extensions));
