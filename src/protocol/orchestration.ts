export const ORCHESTRATION_PARAMS = {};
export type OrchestrationResults = Record<never, never>;
/** Its fields of an agent's row. */
export interface OrchestrationRow {
  /** The id of the agent that spawned it. */
  parent?: string | null;
}
export type OrchestrationSections = Record<never, never>;
