/** An agent that is yet to be launched, as a Target or a project names it. */
export interface AgentSpec {
  kind: string;
  model: string | null;
  args: string[];
}
