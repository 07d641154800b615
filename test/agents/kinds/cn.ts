import { append } from "../settings.ts";
import type { Traits } from "../traits.ts";

export default {
  ready: /Ask anything/,
  approving: ["--auto"],
  newConversation: "/clear",
  // It has /compact, which deletes the replies before it, and their usage with them.
  compact: null,
  hasSubagents: false,
  streams: false,
  addMcpServer: (rig, server) =>
    append(rig, ".continue/config.yaml", `mcpServers: [${JSON.stringify({ name: "shop", ...server })}]`),
  hasSafeKey: false,
  shell: (command) => ["Bash", { command }],
  secondChoice: { key: "Down", rows: 16, shown: /> Continue \+/ },
  savedAs: (id) => `${id}.json`,
  loudLog: /PONG/,
} satisfies Partial<Traits>;
