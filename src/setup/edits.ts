// One edit of a file, kept in a form that can undo it and holds no more of the file than was replaced.
import { hash } from "../system/digest.ts";

export interface Edit {
  /** Of the whole text afterwards. */
  digest: string;
  /** How much at each end the edit left alone. */
  head: number;
  tail: number;
  /** What was between. Null if there was no file. */
  replaced: string | null;
}

export function editOf({ before, after }: { before: string | null; after: string }): Edit {
  const old = before ?? "";
  const most = Math.min(old.length, after.length);
  let [head, tail] = [0, 0];
  while (head < most && old[head] === after[head]) head++;
  while (head + tail < most && old.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { digest: hash(after), head, tail, replaced: before?.slice(head, before.length - tail) ?? null };
}

/** The text as it was before the edit, or undefined if something else has changed it since. */
export function undoEdit(edit: Edit | undefined, text: string): string | null | undefined {
  if (edit?.digest !== hash(text)) return undefined;
  return edit.replaced === null ? null : text.slice(0, edit.head) + edit.replaced + text.slice(text.length - edit.tail);
}
