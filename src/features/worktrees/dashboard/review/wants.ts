// What the page asks of the daemon: the list, and the diffs of the file on show and its neighbours.
import { want } from "../../../../dashboard/requests.ts";
import type { Dashboard, Want } from "../../../../dashboard/state.ts";
import type { Agent } from "../../../../protocol/views.ts";
import type { FilePatch, Review } from "../../model/review.ts";
import { type Entry, entriesOf, indexOfFile, START, type View, viewOf, withData } from "./view.ts";

/** A selection that only passes over a row runs no git. */
const ASK_AFTER_MS = 60;
/** A longer file is not fetched before it is on show. */
const MAX_LINES_AHEAD = 2000;

export function listWant(state: Dashboard, { id, git, review: facts }: Agent): Want<"radar.review.get"> {
  const { since, looks } = viewOf(state);
  const keep = (later: Dashboard, { review }: { review: Review }): Dashboard => {
    if (later.selected !== id) return later;
    const view = viewOf(later);
    const files = new Map(view.marks.size > 0 ? review.files.map((file) => [file.path, file]) : []);
    const marks = [...view.marks].filter(
      ([path, { version, viewed }]) => files.get(path)?.version === version && files.get(path)?.viewed !== viewed,
    );
    const afresh = view.review?.since !== review.since && { patches: new Map(), cursor: 0, top: START };
    return withData(later, { review, marks: new Map(marks), ...afresh });
  };
  const tag = [git?.revision, git?.files, facts?.revision, looks];
  const afterMs = state.focus === "details" ? 0 : ASK_AFTER_MS;
  return want("radar.review.get", { name: id, since }, { tag, afterMs, keep });
}

function nearby(view: View): Entry[] {
  const [entries, at] = [entriesOf(view), indexOfFile(view)];
  return [at, at + 1, at + 2, at - 1].flatMap((index) => {
    const entry = entries[index];
    return entry?.change && (index === at || (entry.added ?? 0) + (entry.removed ?? 0) <= MAX_LINES_AHEAD) ? entry : [];
  });
}

/** The last diff stays on show while the next is fetched. */
export function fileWant({ review }: View, { id }: Agent, { path, version, added, removed }: Entry): Want {
  const keep = (state: Dashboard, { file }: { file: FilePatch }): Dashboard => {
    if (state.selected !== id) return state;
    const view = viewOf(state);
    const near = nearby(view).map((entry) => entry.path);
    const patches = new Map([...view.patches].filter(([other]) => near.includes(other)));
    return patches.get(path)?.patch === file.patch && patches.get(path)?.version === file.version
      ? state
      : withData(state, { patches: patches.set(path, file) });
  };
  return want("radar.review.file", { name: id, path, since: review?.since }, { tag: [version, added, removed], keep });
}

export const searchWant = ({ review, term }: View, { id }: Agent): Want<"radar.review.search"> =>
  want("radar.review.search", { name: id, term, since: review?.since }, { tag: review?.revision });

export function wantsOf(state: Dashboard, agent: Agent): Want[] {
  const view = viewOf(state);
  const files = nearby(view).map((entry) => fileWant(view, agent, entry));
  return [listWant(state, agent), ...files, ...(view.term ? [searchWant(view, agent)] : [])];
}
