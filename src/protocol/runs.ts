export const RUN_PARAMS = {};
export type RunResults = Record<never, never>;
/** Its fields of an agent's row. */
export type RunRow = Record<never, never>;
export type RunSections = Record<never, never>;
