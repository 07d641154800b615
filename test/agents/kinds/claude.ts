import { expect } from "vitest";
import { sumOf } from "../rig.ts";
import { guardHooks, merge, write } from "../settings.ts";
import type { Traits } from "../traits.ts";

const SETTINGS = ".claude/settings.json";

/** At the prices of its default model. The mock keeps 1,000 tokens of each write for five minutes, the rest an hour. */
function cost(served) {
  const { input, cache_read, cache_write, output } = sumOf(served);
  const short = 1000 * served.length;
  return (4 * input + 0.2 * cache_read + 5 * short + 8 * (cache_write - short) + 20 * output) / 1e6;
}

export default {
  ready: /for shortcuts/,
  approving: ["--allowedTools", "Bash"],
  trust: "repository",
  newConversation: "/clear",
  received: (sent, name) =>
    name === "200 KB" ? expect.stringContaining(`>\n${sent}\n</pasted_content`) : sent.replaceAll("\t", "    "),
  shell: (command) => ["Bash", { command }],
  addMcpServer: (rig, server) =>
    merge(rig, ".claude.json", { mcpServers: { shop: { type: "stdio", ...server, alwaysLoad: true } } }),
  severalQuestions: {
    tool: "AskUserQuestion",
    several: { multiSelect: true },
    one: { multiSelect: false },
    inOddSettings: true,
  },
  oddSettings: (rig) => merge(rig, SETTINGS, { axScreenReader: true }),
  vim: (rig) => merge(rig, SETTINGS, { editorMode: "vim" }),
  rebound: (rig) => {
    const bindings = {
      enter: "chat:newline",
      "ctrl+x enter": null,
      "meta+s": "chat:submit",
      escape: null,
      "ctrl+q": "chat:cancel",
    };
    write(rig, ".claude/keybindings.json", { bindings: [{ context: "Chat", bindings }] });
  },
  guard: { setUp: (rig) => merge(rig, SETTINGS, guardHooks("UserPromptSubmit")), givesReason: true, seesSteered: true },
  screens: { usual: "alternate", other: (rig) => merge(rig, SETTINGS, { tui: "default" }) },
  planning: {
    env: { CLAUDE_CODE_ENABLE_TODO_TOOLS: "1", ENABLE_TOOL_SEARCH: "false" },
    plan: { done: 0, total: 1, current: "Read the code" },
  },
  usage: { window: 1_000_000, cost },
  skips: process.getuid() === 0 ? { "with auto_accept": "Claude Code refuses the flag to root" } : {},
} satisfies Partial<Traits>;
