import type { Ink } from "../../../dashboard/style/theme.ts";
import type { PatchLine } from "../model/patch.ts";

export const PATCH_INKS: Record<PatchLine["type"], Ink> = {
  file: "heading",
  note: "subtle",
  hunk: "accent",
  added: "done",
  removed: "failed",
  context: "muted",
};
