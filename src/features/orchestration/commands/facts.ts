import type { AgentFacts } from "../../../commands/command.ts";

export const ORCHESTRATION: AgentFacts = {
  after: "workspace",
  rows: ({ lineage }) => [
    ["parent", lineage?.parent],
    ["workers", lineage?.workers.map(({ name, running }) => (running ? name : `${name} (ended)`)).join(", ") || null],
    ["granted", [lineage?.granted ?? []].flat().join(", ") || null],
  ],
};
