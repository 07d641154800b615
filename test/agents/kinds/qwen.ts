import { guardHooks, merge } from "../settings.ts";
import type { Traits } from "../traits.ts";

const SETTINGS = ".qwen/settings.json";

export default {
  ready: /Type your message/,
  promptFlags: ["-i"],
  approving: ["--yolo"],
  trust: "path",
  newConversation: "/clear",
  compact: "/compress",
  shell: (command) => ["run_shell_command", { command }],
  addMcpServer: (rig, shop) => merge(rig, SETTINGS, { mcpServers: { shop: { ...shop, alwaysLoadTools: true } } }),
  severalQuestions: { tool: "ask_user_question", several: { multiSelect: true }, one: { multiSelect: false } },
  oddSettings: (rig) => merge(rig, SETTINGS, { ui: { useTerminalBuffer: false } }),
  vim: (rig) => merge(rig, SETTINGS, { general: { vimMode: true } }),
  guard: { setUp: (rig) => merge(rig, SETTINGS, guardHooks("UserPromptSubmit")), givesReason: true },
  screens: { usual: "alternate", other: (rig) => merge(rig, SETTINGS, { ui: { useTerminalBuffer: false } }) },
  asksForTitle: false,
  planning: { setUp: (rig) => merge(rig, SETTINGS, { tools: { todoWrite: { enabled: true } } }) },
} satisfies Partial<Traits>;
