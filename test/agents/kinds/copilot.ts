import { merge } from "../settings.ts";
import type { Traits } from "../traits.ts";

const SETTINGS = ".copilot/settings.json";

export default {
  ready: /Manual Approval/,
  promptFlags: ["-i"],
  approving: ["--allow-all"],
  trust: "repository",
  received: (sent) => sent.replaceAll("\t", "    "),
  shell: (command) => ["bash", { command, description: "Run it" }],
  addMcpServer: (rig, shop) =>
    merge(rig, ".copilot/mcp-config.json", { mcpServers: { shop: { type: "local", ...shop, tools: ["*"] } } }),
  oddSettings: (rig) => merge(rig, SETTINGS, { scrollbar: false, compactPaste: false }),
  vim: (rig) => merge(rig, SETTINGS, { editorMode: "vim" }),
  screens: { usual: "alternate" },
  savedAs: () => "events.jsonl",
  asksForTitle: false,
  planning: { plan: null },
  usage: { window: 128_000 },
} satisfies Partial<Traits>;
