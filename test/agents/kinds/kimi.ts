import { append, merge } from "../settings.ts";
import type { Traits } from "../traits.ts";

export default {
  ready: /context: \d+%/,
  promptFlags: null,
  approving: ["--auto"],
  trust: "each",
  afterDenial: "done",
  asksToEdit: false,
  received: (sent) => sent.replaceAll("\t", "    "),
  shell: (command) => ["Bash", { command }],
  secondChoice: { key: "Down", rows: 14, shown: /▶ 2\./ },
  addMcpServer: (rig, shop) => merge(rig, ".kimi-code/mcp.json", { mcpServers: { shop } }),
  severalQuestions: { tool: "AskUserQuestion", several: { multi_select: true }, one: {} },
  oddSettings: (rig) =>
    append(rig, ".kimi-code/tui.toml", 'tui_mode = "fullscreen"\n[status_line]\ncommand = "echo mine"'),
  screens: { usual: "inline", other: (rig) => append(rig, ".kimi-code/tui.toml", 'tui_mode = "fullscreen"') },
  savedAs: (id) => id,
  forksElsewhere: false,
  asksForTitle: false,
  quietLog: /^• PONG$/m,
  skips: {
    "its user's hook turns away": "it then takes no prompt until it is restarted: see kimi.test.ts",
  },
} satisfies Partial<Traits>;
