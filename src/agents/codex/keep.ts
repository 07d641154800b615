// Codex records its settings in the conversation as they change. At a resume, its flags come before them.
import { type FlagSpec, withoutFlags } from "../arguments.ts";
import { field, listAt, textAt } from "../json.ts";
import type { Kept, Session } from "../kind.ts";

const PERMISSIONS = "--yolo --dangerously-bypass-approvals-and-sandbox --full-auto -s --sandbox -a --ask-for-approval";

/** Null for a profile of the user's own, which no sandbox's name would reproduce. */
function sandboxOf(settings: unknown): string | null {
  const profile = field(settings, "permission_profile");
  if (!profile) return textAt(settings, "sandbox_policy", "type");
  if (textAt(profile, "type") === "disabled") return "danger-full-access";
  const entries = listAt(profile, "file_system", "entries");
  const may = (access: string, kind?: string): boolean =>
    entries.some((one) => textAt(one, "access") === access && (!kind || textAt(one, "path", "value", "kind") === kind));
  if (!may("read", "root") || may("none") || may("deny")) return null;
  return may("write", "slash_tmp") ? "workspace-write" : may("write") ? null : "read-only";
}

export const keeping =
  (flags: FlagSpec) =>
  async ({ args, records }: Session): Promise<Kept> => {
    for await (const record of records(/"type":"(thread_settings_applied|turn_context)"/)) {
      const settings = field(record, "payload", "thread_settings") ?? field(record, "payload");
      if (!field(settings, "approval_policy")) continue;
      const [sandbox, policy, model] = [
        sandboxOf(settings),
        textAt(settings, "approval_policy"),
        textAt(settings, "model"),
      ];
      if (!sandbox || !policy) return { args, mode: null, refusal: "its permissions are ones that no flag restores" };
      const reviewer = textAt(settings, "approvals_reviewer");
      const others = withoutFlags(flags, args, `${PERMISSIONS} --approve-for-me ${model ? "-m --model" : ""}`);
      const chosen = [
        ["--sandbox", sandbox, "--ask-for-approval", policy],
        reviewer && ["-c", `approvals_reviewer=${JSON.stringify(reviewer)}`],
        model && ["--model", model],
      ];
      const isReviewer = (word = ""): boolean => word.startsWith("approvals_reviewer=");
      const rest = others.filter((word, at) => !isReviewer(word) && !isReviewer(others[at + 1]));
      // It shows no mode to check a wake by.
      return { args: [...rest, ...chosen.flatMap((words) => words || [])], mode: null };
    }
    return { args, mode: null };
  };
