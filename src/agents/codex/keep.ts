// Codex records its settings in the conversation as they change. At a resume, its flags come before them.
import { type FlagSpec, flagValue, hasFlag, withoutFlags } from "../arguments.ts";
import { field, listAt, textAt } from "../json.ts";
import type { Chosen, Kept, Session } from "../kind.ts";

const UNCHECKED = "--yolo --dangerously-bypass-approvals-and-sandbox";
const PERMISSIONS = `${UNCHECKED} --full-auto --approve-for-me -s --sandbox -a --ask-for-approval`;
/** Narrowest first. */
const SANDBOXES = ["read-only", "workspace-write", "danger-full-access"];
const POLICIES = ["untrusted", "on-request", "on-failure", "never"];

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

async function lastSettings(records: Session["records"]): Promise<unknown> {
  for await (const record of records(/"type":"(thread_settings_applied|turn_context)"/)) {
    const settings = field(record, "payload", "thread_settings") ?? field(record, "payload");
    if (field(settings, "approval_policy")) return settings;
  }
  return null;
}

/** Null if no flags would give these permissions. */
function permitting(flags: FlagSpec, args: readonly string[], settings: unknown): string[] | null {
  const [sandbox, policy] = [sandboxOf(settings), textAt(settings, "approval_policy")];
  if (!sandbox || !policy) return null;
  const reviewer = textAt(settings, "approvals_reviewer");
  const others = withoutFlags(flags, args, PERMISSIONS);
  const isReviewer = (word = ""): boolean => word.startsWith("approvals_reviewer=");
  return [
    ...others.filter((word, at) => !isReviewer(word) && !isReviewer(others[at + 1])),
    ...["--sandbox", sandbox, "--ask-for-approval", policy],
    ...(reviewer ? ["-c", `approvals_reviewer=${JSON.stringify(reviewer)}`] : []),
  ];
}

export const keeping =
  (flags: FlagSpec) =>
  async ({ args, records }: Session): Promise<Kept> => {
    const settings = await lastSettings(records);
    // It shows no mode to check a wake by.
    if (!settings) return { args, mode: null };
    const permitted = permitting(flags, args, settings);
    if (!permitted) return { args, mode: null, refusal: "its permissions are ones that no flag restores" };
    const model = textAt(settings, "model");
    return {
      args: model ? [...withoutFlags(flags, permitted, "-m --model"), "--model", model] : permitted,
      mode: null,
    };
  };

export const narrowing =
  (flags: FlagSpec) =>
  async ({ args, records }: Chosen): Promise<string[] | null> => {
    const settings = hasFlag(flags, args, PERMISSIONS) && (await lastSettings(records));
    if (!settings) return null;
    const has = (names: string): boolean => hasFlag(flags, args, names);
    const implied = has("--full-auto --approve-for-me") ? "workspace-write" : undefined;
    const sandbox = has(UNCHECKED) ? "danger-full-access" : (flagValue(flags, args, "-s --sandbox") ?? implied);
    const policy = has(UNCHECKED) ? "never" : flagValue(flags, args, "-a --ask-for-approval");
    const exceeds = (order: string[], given: string | undefined, chosen: string | null): boolean =>
      order.indexOf(given ?? "") > order.indexOf(chosen ?? "");
    const isWider =
      exceeds(SANDBOXES, sandbox, sandboxOf(settings)) ||
      exceeds(POLICIES, policy, textAt(settings, "approval_policy")) ||
      (has("--approve-for-me") && textAt(settings, "approvals_reviewer") === "user");
    return isWider ? (permitting(flags, args, settings) ?? withoutFlags(flags, args, PERMISSIONS)) : null;
  };
