import { setTimeout as sleep } from "node:timers/promises";
import { AGENT, type CommandResult, type Context, command, flag, integer } from "../../../commands/command.ts";
import { plainLines } from "../../../commands/format/agent.ts";
import { codeOf } from "../../../model/errors.ts";
import { hasEnded } from "../../../model/state.ts";
import { linesAfter } from "../model/log-text.ts";

const PANE_LINES = 1000;
const POLL_MS = 200;

const shown = (text: string): CommandResult => ({ json: { text }, text: plainLines(text) });

/** With `follow` it never ends: a harness that has stopped may start again. */
async function* harnessLog(
  { daemon }: Context,
  harness: string,
  lines: number | undefined,
  follow: boolean,
): AsyncGenerator<string> {
  let page = await daemon.call("radar.harness.logs", { harness, lines, follow });
  for (;;) {
    if (page.text !== "") yield page.text;
    if (!page.more && !follow) return;
    if (!page.more) await sleep(POLL_MS);
    page = await daemon.call("radar.harness.logs", { harness, cursor: page.cursor, follow });
  }
}

/** Until the agent ends. The last line is shown once it has stood still from one reading to the next. */
async function followPane({ daemon, emit }: Context, agent: string, first: number): Promise<void> {
  let printed: string[] | null = null;
  let previous = "";
  for (let ended = false; !ended; await sleep(ended ? 0 : POLL_MS)) {
    ended = hasEnded((await daemon.call("radar.agent.get", { agent })).agent.state);
    const read = await daemon
      .call("radar.agent.read", { agent, lines: Math.max(first, PANE_LINES), source: "recent-unwrapped" })
      .catch((error) => (codeOf(error) === "pane_gone" ? null : Promise.reject(error)));
    if (!read) continue;
    const all = read.text === "" ? [] : read.text.split("\n");
    const settled = ended || read.text === previous ? all : all.slice(0, -1);
    const fresh = printed ? linesAfter(printed, settled) : settled.slice(-first);
    if (fresh.length > 0) await emit(shown(fresh.join("\n")));
    if (fresh.length > 0 || !printed) printed = settled;
    previous = read.text;
  }
}

export const logs = command({
  name: "logs",
  summary: "Print a harness's log, or another agent's pane history",
  example: "nightly -f",
  access: "read",
  action: "logs",
  input: {
    agent: AGENT,
    lines: integer("N", "only the last N lines"),
    follow: { ...flag("keep printing new output"), short: "f" },
  },
  async run({ agent: name, lines, follow = false }, context) {
    const { daemon, emit } = context;
    const { id: agent, harness } = (await daemon.call("radar.agent.get", { agent: name })).agent;
    if (harness) {
      let whole = "";
      for await (const text of harnessLog(context, agent, lines, follow)) {
        if (follow) await emit(shown(text.slice(0, -1)));
        else whole += text;
      }
      return shown(whole.slice(0, -1));
    }
    if (follow) return followPane(context, agent, lines ?? PANE_LINES).then(() => null);
    const params = { agent, lines: lines ?? PANE_LINES, source: "recent-unwrapped" as const };
    return shown((await daemon.call("radar.agent.read", params)).text);
  },
});
