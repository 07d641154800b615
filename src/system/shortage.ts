// A full disk or a full table of descriptors passes. What failed for want of them says nothing, and is tried again.
import { codeOf } from "../model/errors.ts";

const SHORTAGE = /^(EMFILE|ENFILE|ENOSPC|EDQUOT|ENOMEM|SQLITE_FULL|store_full)$/;

let listener = (): void => {};

export function onShortage(listen: () => void): void {
  listener = listen;
}

/** Whether this failure was for want of room. Whoever swallows an error passes it here first. */
export function noteShortage(error: unknown): boolean {
  const isShortage = SHORTAGE.test(codeOf(error) ?? "");
  if (isShortage) listener();
  return isShortage;
}
