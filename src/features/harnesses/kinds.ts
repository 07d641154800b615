import { DRIVEN, HARNESS_ALIASES, KIND_NAMES } from "../../agents/summary.ts";
import { GENERIC } from "./model/fields.ts";

/** What the key `harness` may be. */
export const HARNESS_KINDS = [...new Set([...DRIVEN, GENERIC, ...HARNESS_ALIASES, ...KIND_NAMES])];
