import { command, flag, option, usageError } from "./command.ts";
import { listOnce } from "./list-once.ts";

export const list = command({
  name: "agent list",
  aliases: ["ls"],
  summary: "List the agents, those that need you first",
  example: "--format status",
  access: "read",
  input: {
    format: option("FORMAT", "status: one line of counts, for a status bar or a prompt", ["table", "status"]),
    watch: flag("a compact list that stays current, for a spare pane"),
  },
  async run({ format, watch }, context) {
    if (watch && format) throw usageError("Give --watch or --format, not both.");
    return watch ? (await import("./watch.ts")).watchFleet(context) : listOnce(format, context);
  },
});
