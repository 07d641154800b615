import type { core, ZodMiniType } from "zod/mini";
import { attempt } from "../model/values.ts";

type Checked<T> =
  { success: true; data: T; error?: never } | { success: false; data?: never; error: Pick<core.$ZodError, "issues"> };

/** `safeParse` for outside data. Zod's own compares the `length` of any value, and throws if that is an odd object. */
export function checkShape<S extends ZodMiniType>(shape: S, value: unknown): Checked<core.output<S>> {
  const issue: core.$ZodIssue = { code: "custom", path: [], message: "has a value of the wrong type" };
  return attempt(() => shape.safeParse(value)) ?? { success: false, error: { issues: [issue] } };
}
