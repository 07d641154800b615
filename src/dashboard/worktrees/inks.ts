import type { PatchLine } from "../../model/worktrees/patch.ts";
import type { Ink } from "../view/theme.ts";

export const PATCH_INKS: Record<PatchLine["type"], Ink> = {
  file: "heading",
  note: "subtle",
  hunk: "accent",
  added: "done",
  removed: "failed",
  context: "muted",
};
