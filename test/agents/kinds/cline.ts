import { merge } from "../settings.ts";
import type { Traits } from "../traits.ts";

export default {
  ready: /Auto-approve all/,
  promptFlags: ["--tui"],
  approving: ["--auto-approve", "true"],
  newConversation: "/clear",
  // A draft that comes back after a dialog has the cursor at its start.
  clearDraft: ["End", "C-u"],
  afterDenial: "done",
  // It asks before it starts one, which cline.test.ts answers.
  hasSubagents: false,
  shell: (command) => ["run_commands", { commands: [command] }],
  secondChoice: { key: "Right", rows: 16, shown: /\[n\] Deny/ },
  addMcpServer: (rig, shop) => merge(rig, ".cline/data/settings/cline_mcp_settings.json", { mcpServers: { shop } }),
  screens: { usual: "alternate" },
  savedAs: (id) => id,
  usage: { omitsReasoning: true, omitsCompaction: true },
  asksForTitle: false,
  planning: { plan: null },
} satisfies Partial<Traits>;
