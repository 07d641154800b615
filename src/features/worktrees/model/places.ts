// Where in a diff a comment is.
import type { PatchLine } from "../../../model/diff.ts";
import type { ReviewComment } from "./types.ts";

export type Place = Omit<ReviewComment, "text">;

/** A line that has no number stands for its file. */
export const placeOf = ({ path, line, type, text }: PatchLine): Place =>
  line === null ? { path } : { path, line, side: type === "removed" ? "old" : "new", quote: text.slice(1) };

/** A stored comment quotes only the start of a long line. */
export const isAt = (one: Place, other: Place): boolean =>
  one.path === other.path &&
  one.line === other.line &&
  one.side === other.side &&
  (other.quote ?? "").startsWith(one.quote ?? "");

export const placeWords = ({ path, line }: Place): string => (line === undefined ? path : `${path}:${line}`);
