import { append, write } from "../settings.ts";
import type { Traits } from "../traits.ts";

const CONFIG = ".omp/agent/config.yml";

export default {
  needsIntegrationOnMac: true,
  afterDenial: "done",
  // The mock's [sub] has no form for its task tool, whose subagents must end by calling another.
  hasSubagents: false,
  hasSafeKey: false,
  takesPastes: false,
  shell: (command) => ["bash", { command, i: "Run it" }],
  secondChoice: { key: "Down", rows: 12, shown: /❯ Deny/ },
  severalQuestions: { tool: "ask", several: { id: "parts", multi: true }, one: { id: "store" } },
  oddSettings: (rig) => append(rig, CONFIG, "composer: { shape: box }\nsymbolPreset: ascii"),
  vim: (rig) => append(rig, CONFIG, "tui: { vimMode: true }"),
  rebound: (rig) =>
    write(rig, ".omp/agent/keybindings.yml", "tui.input.newLine: enter\ntui.input.submit: ctrl+s\napp.interrupt: f9\n"),
  skips: {
    "names an MCP tool": "it calls MCP tools by writing to an xd:// path, which the mock does not do",
    "two that were started by hand": "only Radar's extension names its conversation",
  },
  // Only for a prompt that was typed.
  asksForTitle: false,
  planning: { plan: null },
  usage: {
    setUp: (rig) => append(rig, CONFIG, "compaction: { keepRecentTokens: 1 }"),
    omitsCompaction: true,
    window: 128_000,
  },
} satisfies Partial<Traits>;
