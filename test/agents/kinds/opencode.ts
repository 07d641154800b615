import { merge, write } from "../settings.ts";
import type { Traits } from "../traits.ts";

const WINDOW = 100_000;

/** For OpenCode, or the fork of it by this name. */
export function familyTraits(name: string): Partial<Traits> {
  const [CONFIG, TUI] = [`.config/${name}/${name}.json`, `.config/${name}/tui.json`];
  return {
    otherModel: "mock/mock-2",
    promptFlags: ["--prompt"],
    needsIntegrationOnMac: true,
    modelPicker: "/models",
    hasSafeKey: false,
    shell: (command) => ["bash", { command, description: "Run it" }],
    secondChoice: { key: "Right", rows: 16, shown: /Allow always/ },
    addMcpServer: (rig, { command, args }) =>
      merge(rig, CONFIG, {
        mcp: { shop: { type: "local", command: [command, ...args] } },
        permission: { "shop_*": "ask" },
      }),
    severalQuestions: { tool: "question", several: { multiple: true }, one: {} },
    oddSettings: (rig) => merge(rig, TUI, { theme: "lucent-orng" }),
    rebound: (rig) =>
      write(rig, TUI, {
        keybinds: { input_newline: "return", input_submit: "ctrl+return", session_interrupt: "<leader>i" },
      }),
    guard: {
      setUp: (rig) =>
        write(
          rig,
          `.config/${name}/plugins/guard.js`,
          `export const Guard = async () => ({ "chat.message": async (_, { parts }) => { if (JSON.stringify(parts).includes("SECRET")) throw new Error("no secrets here"); } });`,
        ),
    },
    screens: { usual: "alternate", other: () => ["--mini"], unread: /ctrl\+p cmd/ },
    savedAs: () => "*.db*",
    usage: {
      setUp: (rig) =>
        merge(rig, CONFIG, {
          provider: { mock: { models: { "mock-1": { limit: { context: WINDOW, output: 8000 } } } } },
        }),
      window: WINDOW,
    },
  };
}

export default familyTraits("opencode");
