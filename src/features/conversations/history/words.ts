// What the command line and the dashboard both say of a history.
import { plural } from "../../../model/words.ts";
import type { Match, Progress, Unreadable } from "./types.ts";

const SPEAKERS = { user: "you", assistant: "agent", tool_call: "tool", tool_result: "output" } as Record<
  string,
  string
>;

export const speakerOf = ({ role, subagent }: Match): string => (subagent ? "subagent" : (SPEAKERS[role] ?? role));

export const progressWords = ({ done, total }: Progress): string =>
  `Indexing: ${done} of ${plural(total, "transcript")}`;

/** Null if all was read. */
export function unreadWords({ transcripts, damaged, too_long, unknown }: Unreadable): string | null {
  const parts = [
    transcripts && plural(transcripts, "transcript"),
    damaged && plural(damaged, "damaged record"),
    too_long && `${plural(too_long, "record")} over 8 MiB`,
    unknown && `${plural(unknown, "record")} of an unknown type`,
  ].filter(Boolean);
  return parts.length > 0 ? `Could not be read: ${parts.join(", ")}.` : null;
}
