import { merge } from "../settings.ts";
import type { Traits } from "../traits.ts";

export default {
  promptFlags: null,
  approving: ["--yolo"],
  newConversation: null,
  modelPicker: null,
  compact: null,
  asksQuestions: false,
  hasSubagents: false,
  // It runs, unasked, any command that begins with `echo`.
  firstLine: "touch harmless",
  // Only after a status of 429.
  retries: false,
  addMcpServer: (rig, server) =>
    merge(rig, ".config/crush/crush.json", { mcp: { shop: { type: "stdio", ...server } } }),
  hasSafeKey: false,
  received: (sent, name) => (name === "200 KB" ? null : sent.replaceAll("\t", "    ")),
  secondChoice: { key: "Right", rows: 24, shown: /Allow for Session/ },
  screens: { usual: "alternate" },
  savedAs: () => "crush.db",
  loudLog: /PONG/,
  shell: (command) => ["bash", { command, description: "Run it" }],
  skips: { "scrollback finds": "it ignores PageUp while its editor has the focus" },
} satisfies Partial<Traits>;
