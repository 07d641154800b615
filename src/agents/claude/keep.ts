// A resumed Claude takes its permission mode and its model from its flags, whatever was chosen in the session.
import { type FlagSpec, hasFlag, withoutFlags } from "../arguments.ts";
import { contentText, field, listAt, textAt } from "../json.ts";
import type { Kept, Session } from "../kind.ts";

const MODES: Record<string, string> = {
  "manual mode": "manual",
  "plan mode": "plan",
  "accept edits": "acceptEdits",
  "auto mode": "auto",
  "bypass permissions": "bypassPermissions",
  "don't ask": "dontAsk",
};
const MODE = new RegExp(`^[ ⏸⏵]*(${Object.keys(MODES).join("|")}) on\\b`, "im");
const BYPASS = "--dangerously-skip-permissions";
const SET = /^<local-command-stdout>Set (model|effort level) to (.*)/;
const WAKE_UP_SLACK_MS = 5 * 60_000;

interface Changes {
  model?: string | null;
  effort?: string | undefined;
  schedules?: boolean;
}

async function changesIn({ records, counted }: Session): Promise<Changes> {
  const changes: Changes = {};
  let replied: string | null = null;
  for await (const record of records(/"type":"assistant"|<local-command-stdout>Set /)) {
    if (field(record, "isSidechain")) continue;
    const content = field(record, "message", "content") ?? field(record, "content");
    if (textAt(record, "type") !== "assistant") {
      const [, what, to = ""] = SET.exec(contentText(content)) ?? [];
      if (what === "model" && changes.model === undefined)
        changes.model = replied && replied + (/\b1M\b/.test(to) ? "[1m]" : "");
      if (what === "effort level") changes.effort ??= /\b(low|medium|x?high|max)\b/.exec(to)?.[1];
      continue;
    }
    const model = textAt(record, "message", "model");
    if (!model?.startsWith("<")) replied ??= model;
    for (const call of listAt(record, "message", "content")) {
      const delayMs = Number(field(call, "input", "delaySeconds")) * 1000;
      const isPast = Date.parse(textAt(record, "timestamp") ?? "") + delayMs + WAKE_UP_SLACK_MS < Date.now();
      const name = textAt(call, "name");
      changes.schedules ||= (name === "CronCreate" && !counted) || (name === "ScheduleWakeup" && !isPast);
    }
  }
  return changes;
}

export const keeping =
  (flags: FlagSpec) =>
  async (session: Session): Promise<Kept> => {
    // Older versions show nothing in their default mode.
    const shown = MODE.exec(session.screen?.footer.join("\n") ?? "")?.[1] ?? "";
    const mode = MODES[shown.toLowerCase()] ?? "default";
    const { model, effort, schedules } = await changesIn(session);
    const replaced = `--permission-mode ${model ? "--model" : ""} ${effort ? "--effort" : ""}`;
    const losesBypass = mode !== "bypassPermissions" && hasFlag(flags, session.args, BYPASS);
    const args = [
      ...withoutFlags(flags, session.args, losesBypass ? `${replaced} ${BYPASS}` : replaced),
      ...(losesBypass ? ["--allow-dangerously-skip-permissions"] : []),
      ...(model ? ["--model", model] : []),
      ...(effort ? ["--effort", effort] : []),
      ...["--permission-mode", mode],
    ];
    const refusal = schedules
      ? "it has scheduled a prompt for itself"
      : model === null
        ? "its model was switched, and only its next reply will name the new one"
        : undefined;
    return { args, mode: mode === "default" ? "manual" : mode, refusal };
  };
