import { guardHooks, merge, write } from "../settings.ts";
import type { Traits } from "../traits.ts";

const SETTINGS = ".gemini/settings.json";

export default {
  ready: /for shortcuts|Type your message/,
  promptFlags: ["-i"],
  approving: ["--yolo"],
  trust: "path",
  newConversation: "/clear",
  compact: "/compress",
  received: (sent, name) => (name === "trailing @word" ? `${sent}ME.md` : sent),
  shell: (command) => ["run_shell_command", { command }],
  addMcpServer: (rig, shop) => merge(rig, SETTINGS, { mcpServers: { shop } }),
  severalQuestions: { tool: "ask_user", several: { type: "choice", multiSelect: true }, one: { type: "choice" } },
  oddSettings: (rig) => merge(rig, SETTINGS, { ui: { accessibility: { screenReader: true } } }),
  vim: (rig) => merge(rig, SETTINGS, { general: { vimMode: true } }),
  rebound: (rig) =>
    write(rig, ".gemini/keybindings.json", [
      { command: "-input.submit", key: "enter" },
      { command: "-input.newline", key: "ctrl+enter" },
      { command: "input.newline", key: "enter" },
      { command: "input.submit", key: "ctrl+enter" },
    ]),
  guard: { setUp: (rig) => merge(rig, SETTINGS, guardHooks("BeforeAgent")), givesReason: true },
  screens: { usual: "inline", other: (rig) => merge(rig, SETTINGS, { ui: { useAlternateBuffer: true } }) },
  forkModel: "gemini-2.5-flash",
  asksForTitle: false,
  planning: { args: ["--yolo"] },
  usage: {
    window: 1_048_576,
    omitsCompaction: true,
    cost: (_, { input, cache_read, output }) => (1.25 * input + 0.125 * cache_read + 10 * output) / 1e6,
  },
} satisfies Partial<Traits>;
