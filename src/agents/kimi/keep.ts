// A resumed Kimi Code takes its permission mode, plan mode and model from its conversation, unless a flag names them.
import { narrowedTo } from "../../model/modes.ts";
import { type FlagSpec, hasFlag, withoutFlags } from "../arguments.ts";
import { field, listAt } from "../json.ts";
import type { Chosen, Kept, Session } from "../kind.ts";
import { kimiScreen } from "./screen.ts";

const MODES = kimiScreen.modes ?? {};
const YOLO = "-y --yolo --yes --auto-approve";

export const narrowing =
  (flags: FlagSpec) =>
  ({ args, modes }: Chosen): string[] | null => {
    const given = hasFlag(flags, args, "--auto") ? "auto" : hasFlag(flags, args, YOLO) ? "yolo" : null;
    const mode = given && narrowedTo(Object.keys(MODES), modes, given);
    return mode ? [...withoutFlags(flags, args, `${YOLO} --auto`), ...(mode === "yolo" ? ["--yolo"] : [])] : null;
  };

async function hasSchedule(records: Session["records"]): Promise<boolean> {
  const deleted = new Set<unknown>();
  for await (const record of records(/^\{"type":"cron\.(?:add|delete)"/)) {
    for (const id of listAt(record, "ids")) deleted.add(id);
    if (field(record, "type") === "cron.add" && !deleted.has(field(record, "task", "id"))) return true;
  }
  return false;
}

export const keeping =
  (flags: FlagSpec) =>
  async ({ args, screen, records }: Session): Promise<Kept> => {
    if (await hasSchedule(records)) return { args, mode: null, refusal: "it has scheduled a prompt" };
    const footer = screen?.footer.join("\n") ?? "";
    const [mode] =
      Object.entries(MODES).find(([, { match, unless }]) => match.test(footer) && !unless?.test(footer)) ?? [];
    if (!mode) return { args, mode: null, refusal: "its footer does not show its permission mode" };
    return { args: withoutFlags(flags, args, `${YOLO} --auto --plan -m --model`), mode };
  };
