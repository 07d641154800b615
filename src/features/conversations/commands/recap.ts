// `radar recap`.
import { command, flag, option } from "../../../commands/command.ts";
import { parseSince, SINCE_FORMS } from "../../../model/since.ts";
import { shownState } from "../../../model/state.ts";
import { joined, MARKS, stateWords } from "../../../model/words.ts";
import { pad, sanitise, wrap } from "../../../terminal/text.ts";
import { type AgentRecap, DEFAULT_SINCE } from "../model/recap.ts";
import { recapRows, recapSummary } from "../model/recap-words.ts";

const LISTED = 3;
const LABEL_COLUMNS = 10;

function agentText(agent: AgentRecap, most: number): string {
  const width = process.stdout.isTTY ? Math.max(20, process.stdout.columns - LABEL_COLUMNS - 2) : Infinity;
  const rows = recapRows(agent, most).flatMap(({ label, text }) =>
    wrap(sanitise(text), width, Infinity).map(
      (line, index) => `  ${pad(index === 0 ? label : "", LABEL_COLUMNS)}${line}`,
    ),
  );
  const head = `${MARKS[shownState(agent)]} ${joined(agent.name, agent.kind, stateWords(agent), agent.title)}`;
  return [sanitise(head), ...rows].join("\n");
}

export const recap = command({
  name: "recap",
  summary: "Sum up what each agent did, and how long it waited for you",
  example: "--since 2h",
  access: "read",
  input: {
    since: option("T", `${SINCE_FORMS}; by default ${DEFAULT_SINCE}`),
    full: flag(`list more than ${LISTED} turns, files and failures of each agent`),
  },
  async run({ since = DEFAULT_SINCE, full }, { daemon }) {
    const json = await daemon.call("radar.recap", { since: parseSince(since, Date.now()), local: daemon.scoped });
    const { agents, problems } = json.recap;
    const head = [recapSummary(json.recap), ...problems].map(sanitise).join("\n");
    return { json, text: [head, ...agents.map((agent) => agentText(agent, full ? Infinity : LISTED))].join("\n\n") };
  },
});
