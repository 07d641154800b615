export const ORCHESTRATION_PARAMS = {};
export type OrchestrationResults = Record<never, never>;
/** Its fields of an agent's row. */
export type OrchestrationRow = Record<never, never>;
export type OrchestrationSections = Record<never, never>;
