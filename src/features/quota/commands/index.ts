import { homedir } from "node:os";
import { AGENT, type CommandSet, command, flag, option, REQUEST_ID, usageError } from "../../../commands/command.ts";
import { listTable } from "../../../commands/format/agent.ts";
import { durationMs } from "../../../model/since.ts";
import { age } from "../../../model/words.ts";
import { accountWords, continuationWords, kindWords, percentWords, timeLeft, windowName } from "../model/words.ts";

const quota = command({
  name: "quota",
  summary: "Show how much of each subscription's quota is used",
  example: "--json",
  access: "read",
  input: {},
  async run(_input, { daemon }) {
    const json = await daemon.call("radar.quota.list", { env: process.env as Record<string, string> });
    const now = Date.now();
    const rows = json.quotas.map((one) => [
      kindWords(one),
      accountWords(one, homedir()),
      windowName(one.window_minutes),
      percentWords(one),
      one.resets_at ? `in ${timeLeft(Date.parse(one.resets_at) - now)}` : "-",
      `${age(now - Date.parse(one.seen_at))} ago`,
    ]);
    const none = "No quota is known. An agent on a subscription reports it with each reply.";
    return { json, text: listTable(["KIND", "ACCOUNT", "WINDOW", "USED", "RESETS", "SEEN"], rows, none) };
  },
});

const goOn = command({
  name: "agent continue",
  summary: "Continue an agent once its usage limit resets",
  example: "fix-login",
  access: "act",
  input: {
    agent: AGENT,
    in: option("DURATION", "after this long, such as 90m or 2h, instead of at the reset"),
    prompt: option("TEXT", "what to send; by default, a request to continue"),
    cancel: flag("withdraw it"),
    requestId: REQUEST_ID,
  },
  async run({ agent, in: wait, prompt: text, cancel, requestId }, { daemon }) {
    if (cancel) {
      if (wait !== undefined || text !== undefined) throw usageError("--cancel takes neither --in nor --prompt.");
      const json = await daemon.call("radar.quota.cancel", { agent }, requestId);
      return { json, text: `${json.agent.name} will not be continued.` };
    }
    const after_ms = wait === undefined ? undefined : durationMs(wait);
    if (after_ms === null || (after_ms ?? 0) > 31 * 86_400_000)
      throw usageError(`--in cannot be ${JSON.stringify(wait?.slice(0, 64))}. Give a duration such as 2h, up to 31d.`);
    const json = await daemon.call("radar.quota.continue", { agent, text, after_ms }, requestId);
    const { name, continuation } = json.agent;
    return { json, text: `${name} ${continuation ? continuationWords(continuation, Date.now()) : "has gone on"}.` };
  },
});

export const QUOTA: CommandSet = { commands: [quota, goOn] };
