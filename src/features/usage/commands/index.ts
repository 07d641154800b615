import { homedir } from "node:os";
import { HOME_VARIABLES, USAGE_KINDS } from "../../../agents/summary.ts";
import type { Daemon } from "../../../client/daemon.ts";
import { type CommandSet, command, flag, option } from "../../../commands/command.ts";
import { table } from "../../../commands/format/agent.ts";
import { messageOf } from "../../../model/errors.ts";
import { parseSince, SINCE_FORMS } from "../../../model/since.ts";
import { costWords, type Usage } from "../../../model/usage.ts";
import { withTilde } from "../../../model/words.ts";
import type { Params } from "../../../protocol/methods.ts";
import { sanitise } from "../../../terminal/text.ts";
import { GROUPINGS, type Grouping, reportOf, type UsageReport } from "../model/totals.ts";
import { caveatsOf } from "../model/words.ts";

type Asked = Params<"radar.usage.get"> & { by: Grouping };

const NO_KEY: Partial<Record<Grouping, string>> = { agent: "(not in Radar)", day: "(no date)" };

async function onAllHosts(daemon: Daemon, { env, ...params }: Asked): Promise<UsageReport> {
  const { hosts } = await daemon.call("radar.host.list", {});
  const problems: string[] = [];
  const remote = hosts.map(async ({ name: host }) => {
    try {
      const { usage } = (await daemon.call("radar.host.call", { host, method: "radar.usage.get", params })) as {
        usage: UsageReport;
      };
      problems.push(...(usage.problems ?? []).map((problem) => `${host}: ${problem}`));
      const qualified = (key: string | null): string | null =>
        key && (params.by === "agent" ? `${host}/${key}` : params.by === "project" ? `${host}:${key}` : key);
      return usage.rows.map(({ key, ...row }) => ({ ...row, key: qualified(key) }));
    } catch (error) {
      problems.push(`Host ${host} is not counted: ${messageOf(error)}`);
      return [];
    }
  });
  const { usage } = await daemon.call("radar.usage.get", { ...params, env });
  const rows = [usage.rows, ...(await Promise.all(remote))].flat();
  problems.unshift(...(usage.problems ?? []));
  return { ...reportOf(rows, params.by), ...(problems.length > 0 && { problems }) };
}

function reportText({ rows, total }: UsageReport, by: Grouping): string {
  if (rows.length === 0) return "No usage.";
  const cells = (usage: Usage): string[] => [
    ...[usage.input, usage.cache_read, usage.cache_write, usage.output].map((count) =>
      String(count).replace(/\B(?=(\d{3})+$)/g, ","),
    ),
    costWords(usage),
  ];
  const lines = [
    [by.toUpperCase(), "INPUT", "CACHE READ", "CACHE WRITE", "OUTPUT", "COST"],
    ...rows.map((row) => [
      row.key === null ? (NO_KEY[by] ?? "(unknown)") : withTilde(row.key, homedir()),
      ...cells(row),
    ]),
    ["total", ...cells(total)],
  ];
  const widths = lines.reduce(
    (most, line) => most.map((width, at) => Math.max(width, line[at]?.length ?? 0)),
    [0, 0, 0, 0, 0, 0],
  );
  const aligned = lines.map((line) => line.map((cell, at) => (at > 0 ? cell.padStart(widths[at] ?? 0) : cell)));
  return [table(aligned), ...caveatsOf(total).map(sanitise)].join("\n");
}

const usage = command({
  name: "usage",
  summary: "Show the tokens and cost of all conversations",
  example: "--since 7d --by project",
  access: "read",
  input: {
    since: option("T", `only from then on: ${SINCE_FORMS}`),
    kind: option("KIND", "only this kind of agent", USAGE_KINDS),
    by: option("WHAT", "how to group the rows (default: day)", GROUPINGS),
    allHosts: flag("add up every host"),
  },
  async run({ since, kind, by = "day", allHosts }, { daemon, note }) {
    const asked: Asked = {
      by,
      kind,
      since: since === undefined ? undefined : parseSince(since, Date.now()),
      // Asking for the system's zone by name takes 20 ms.
      time_zone: process.env.TZ || (allHosts ? Intl.DateTimeFormat().resolvedOptions().timeZone : undefined),
      env: Object.fromEntries(
        ["HOME", ...HOME_VARIABLES].flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : [])),
      ),
    };
    const report = allHosts ? await onAllHosts(daemon, asked) : (await daemon.call("radar.usage.get", asked)).usage;
    for (const problem of report.problems ?? []) note(problem);
    return { json: { usage: report }, text: reportText(report, by) };
  },
});

export const USAGE: CommandSet = { commands: [usage] };
