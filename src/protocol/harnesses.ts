export const HARNESS_PARAMS = {};
export type HarnessResults = Record<never, never>;
/** Its fields of an agent's row. */
export type HarnessRow = Record<never, never>;
export type HarnessSections = Record<never, never>;
