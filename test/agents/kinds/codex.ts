import { append, guardHooks, write } from "../settings.ts";
import type { Traits } from "../traits.ts";

const CONFIG = ".codex/config.toml";

export default {
  ready: /mock-1|for shortcuts/,
  trust: "repository",
  trustsHooks: "Trust all",
  shell: (cmd) => ["exec_command", { cmd }],
  // It asks only for a command that wants out of its sandbox.
  asksToRun: (cmd) =>
    `go [tool exec_command] ${JSON.stringify({ cmd, sandbox_permissions: "require_escalated", justification: "Run" })}`,
  addMcpServer: (rig, { command, args }) =>
    append(rig, CONFIG, `[mcp_servers.shop]\ncommand = "${command}"\nargs = ${JSON.stringify(args)}`),
  vim: (rig) => append(rig, CONFIG, "[tui]\nvim_mode_default = true"),
  rebound: (rig) =>
    append(
      rig,
      CONFIG,
      '[tui.keymap]\ncomposer = { submit = "ctrl-enter", queue = [] }\neditor.insert_newline = "enter"\nchat.interrupt_turn = "f9"',
    ),
  guard: {
    setUp: (rig) => {
      write(rig, ".codex/hooks.json", guardHooks("UserPromptSubmit"));
      return ["--dangerously-bypass-hook-trust"];
    },
    givesReason: true,
  },
  screens: { usual: "alternate", other: () => ["--no-alt-screen"] },
  planning: { args: ["-c", "tools.update_plan.enabled=true"] },
  usage: { window: 258_400, contextHasOutput: true },
  loudLog: /mock-2/,
  // The mock's command asks to leave the sandbox. Without `auto_accept` that is read-only.
  sandboxedLog: "approval: never\nsandbox: workspace-write",
} satisfies Partial<Traits>;
