// What a pane with no agent in it is called.
import type { SurveyedPane } from "./types.ts";

/** A pane that is in use again is no longer history. */
export const finishedIn = (seen: SurveyedPane | undefined): SurveyedPane["finished_session"] =>
  seen?.running ? null : (seen?.finished_session ?? null);

export function paneLabel(id: string, seen: SurveyedPane | undefined, cleanTitle: (title: string) => string): string {
  const bare = id.replace(/^tmux:.*:/, "");
  if (!seen) return bare;
  const title = finishedIn(seen)?.title ?? seen.title;
  if (seen.running || !title) return seen.running ?? (seen.command || bare);
  // The heading above it says as much.
  const isWorkspace = /^(\S+@\S+: ?)?[~/]/.test(title) && title.split("/").at(-1) === seen.workspace;
  return isWorkspace ? bare : cleanTitle(title);
}
