// `radar recap`.
import { command, flag, option } from "../../../commands/command.ts";
import { parseSince, SINCE_FORMS } from "../../../model/since.ts";
import { shownState } from "../../../model/state.ts";
import { joined, MARKS, stateWords } from "../../../model/words.ts";
import { sanitise } from "../../../terminal/text.ts";
import { type AgentRecap, DEFAULT_SINCE } from "../model/recap.ts";
import { backlogSummary, itemWords } from "../model/recap-backlog.ts";
import { recapSummary } from "../model/recap-words.ts";

const LISTED = 3;
const COLUMNS = { least: 30, piped: 120 };
const NO_INKS = { heading: {}, subtle: {}, accent: {}, error: {}, warning: {} };

async function agentText(agent: AgentRecap, most: number): Promise<string> {
  const { recapLines } = await import("../model/recap-lines.ts");
  const width = Math.max(COLUMNS.least, process.stdout.columns ?? COLUMNS.piped) - 2;
  const rows = recapLines(agent, most, width, NO_INKS)
    .flat()
    .map((line) => `  ${line.map(({ text }) => text).join("")}`.trimEnd());
  const head = `${MARKS[shownState(agent)]} ${joined(agent.name, agent.kind, stateWords(agent), agent.title)}`;
  return [sanitise(head), ...rows].join("\n");
}

export const recap = command({
  name: "recap",
  summary: "Summarise what each agent did, and how long it waited for you",
  example: "--since 2h",
  access: "read",
  input: {
    since: option("T", `${SINCE_FORMS}; by default ${DEFAULT_SINCE}`),
    full: flag(`list more than ${LISTED} turns, files and failures of each agent`),
  },
  async run({ since = DEFAULT_SINCE, full }, { daemon }) {
    const json = await daemon.call("radar.recap", { since: parseSince(since, Date.now()), local: daemon.scoped });
    const { agents, problems, backlog = [] } = json.recap;
    const head = [recapSummary(json.recap), ...problems].map(sanitise).join("\n");
    const each = await Promise.all(agents.map((agent) => agentText(agent, full ? Infinity : LISTED)));
    const night = [...backlogSummary(backlog), ...backlog.map((item) => `  ${itemWords(item)}`)]
      .map(sanitise)
      .join("\n");
    return { json, text: [head, night, ...each].filter(Boolean).join("\n\n") };
  },
});
