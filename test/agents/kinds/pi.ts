import { merge, write } from "../settings.ts";
import type { Traits } from "../traits.ts";

const KEYS = ".pi/agent/keybindings.json";

export default {
  trust: "path",
  trustFiles: { ".pi/settings.json": "{}" },
  needsIntegrationOnMac: true,
  afterDenial: "done",
  hasSubagents: false,
  takesPastes: false,
  secondChoice: { key: "Down", rows: 16, shown: /→ No/ },
  oddSettings: (rig) => merge(rig, KEYS, { "tui.select.confirm": "ctrl+y" }),
  rebound: (rig) =>
    write(rig, KEYS, { "tui.input.newLine": "enter", "tui.input.submit": "ctrl+enter", "app.interrupt": "ctrl+q" }),
  guard: {
    setUp: (rig) =>
      write(
        rig,
        ".pi/agent/extensions/guard.ts",
        `export default (pi) => pi.on("input", ({ text }) => ({ action: text.includes("SECRET") ? "handled" : "continue" }));`,
      ),
    seesSteered: true,
  },
  screens: { usual: "alternate", other: () => ["--tui-mode", "regular"] },
  asksForTitle: false,
  planning: { args: ["--session-dir", "../pi-sessions"], plan: null },
  usage: {
    setUp: (rig) => merge(rig, ".pi/agent/settings.json", { compaction: { keepRecentTokens: 1 } }),
    window: 128_000,
  },
} satisfies Partial<Traits>;
