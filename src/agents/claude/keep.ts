// A resumed Claude takes its permission mode and its model from its flags, whatever was chosen in the session.
import { narrowedTo } from "../../model/modes.ts";
import { type FlagSpec, flagValue, hasFlag, withoutFlags } from "../arguments.ts";
import { contentText, field, listAt, textAt } from "../json.ts";
import type { Chosen, Kept, Session } from "../kind.ts";
import { claudeScreen } from "./screen.ts";

const MODES = claudeScreen.modes ?? {};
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

function inMode(flags: FlagSpec, args: readonly string[], mode: string): string[] {
  const losesBypass = mode !== "bypassPermissions" && hasFlag(flags, args, BYPASS);
  return [
    ...withoutFlags(flags, args, losesBypass ? `--permission-mode ${BYPASS}` : "--permission-mode"),
    ...(losesBypass ? ["--allow-dangerously-skip-permissions"] : []),
    ...["--permission-mode", mode],
  ];
}

export const narrowing =
  (flags: FlagSpec) =>
  ({ args, modes }: Chosen): string[] | null => {
    const given = hasFlag(flags, args, BYPASS) ? "bypassPermissions" : flagValue(flags, args, "--permission-mode");
    const mode = narrowedTo(Object.keys(MODES), modes, given === "default" ? "manual" : given);
    return mode ? inMode(flags, args, mode) : null;
  };

export const keeping =
  (flags: FlagSpec) =>
  async (session: Session): Promise<Kept> => {
    // Older versions show nothing in their default mode.
    const footer = session.screen?.footer.join("\n") ?? "";
    const mode = Object.entries(MODES).find(([, { match }]) => match.test(footer))?.[0] ?? "default";
    const { model, effort, schedules } = await changesIn(session);
    const others = withoutFlags(flags, session.args, `${model ? "--model" : ""} ${effort ? "--effort" : ""}`);
    const args = inMode(
      flags,
      [...others, ...(model ? ["--model", model] : []), ...(effort ? ["--effort", effort] : [])],
      mode,
    );
    const refusal = schedules
      ? "it has scheduled a prompt for itself"
      : model === null
        ? "its model was switched, and only its next reply will name the new one"
        : undefined;
    return { args, mode: mode === "default" ? "manual" : mode, refusal };
  };
