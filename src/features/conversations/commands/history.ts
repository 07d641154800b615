import { DRIVEN } from "../../../agents/summary.ts";
import { type Command, command, integer, option, rest } from "../../../commands/command.ts";
import { SINCE_FORMS } from "../../../model/since.ts";
import { SEARCH_LIMIT } from "../history/types.ts";

const FILTERS = {
  cwd: option("DIR", "only those in this directory or below it"),
  kind: option("KIND", "only those of this kind", DRIVEN),
  since: option("T", `only those active since ${SINCE_FORMS}`),
};

export const HISTORY_COMMANDS: readonly Command[] = [
  command({
    name: "history list",
    summary: "List the conversations of every agent on this machine, the latest first",
    example: "--cwd . --since 7d",
    access: "read",
    input: { ...FILTERS, limit: integer("N", `the most to list (default: ${SEARCH_LIMIT} on a terminal, else all)`) },
    run: async (input, context) => (await import("./history-output.ts")).showHistory(input, context),
  }),
  command({
    name: "history search",
    summary: "Find conversations by words in their prompts, answers, titles and tool calls",
    example: "refund src/cart",
    access: "read",
    input: {
      words: { ...rest("TEXT", "words that must all occur; none is query syntax"), required: true },
      ...FILTERS,
      limit: integer("N", `the most to list (default: ${SEARCH_LIMIT})`),
    },
    run: async (input, context) => (await import("./history-output.ts")).showHistory(input, context),
  }),
];
