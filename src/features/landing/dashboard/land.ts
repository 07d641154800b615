// The one question before work is landed. It is of the work that was on show, and the daemon refuses any other.

import { type Handle, overlay } from "../../../dashboard/overlays/kind.ts";
import { ask, operate, showMessage, showOutcome, whyOffline, withNotes } from "../../../dashboard/requests.ts";
import type { Dashboard, Step } from "../../../dashboard/state.ts";
import { dialogWidth, drawDialog, paragraph, rowOf } from "../../../dashboard/widgets/shapes.ts";
import { countWords } from "../../../model/diff.ts";
import type { ShownWork } from "../../../model/shown-work.ts";
import { joined, listing, plural } from "../../../model/words.ts";
import type { Agent } from "../../../protocol/views.ts";
import { type Line, span } from "../../../terminal/spans.ts";
import { isLanding, landingName, landingStory, queuedWords } from "../model/shown.ts";
import { hasEnded } from "../model/types.ts";
import { openProgress } from "./progress.ts";

interface Asking {
  work: ShownWork;
  squash: boolean;
  pr: boolean;
  /** Its changes to what defines a check, as its last landing found them, and whether the user has read those. */
  redefined: readonly string[];
  reviewed: boolean;
}

function submit(state: Dashboard, { work, squash, pr, reviewed }: Asking): Step {
  const offline = whyOffline(state);
  if (offline) return showOutcome(state, { tone: "warning", text: offline });
  return operate(LAND.close(state), {
    doing: `Landing ${work.title}`,
    method: "radar.land",
    params: { names: [work.name], ...work.shown, squash: squash && !pr, pr, reviewed },
    done: ({ landings: [landing] }) =>
      landing && landing.state !== "failed"
        ? withNotes(queuedWords(landing), landing.notes)
        : { tone: "error", text: landing ? queuedWords(landing) : "Nothing was queued." },
  });
}

const LAND: Handle<Asking> = overlay({
  keys: "land",
  offers: (_state, { redefined, pr }, action) =>
    action === "reviewed" ? redefined.length > 0 : action !== "squash" || !pr,
  onAction(state, asking, action) {
    if (action === "submit") return submit(state, asking);
    if (action === "close") return [LAND.close(state)];
    if (action === "reviewed")
      return [LAND.change(state, { reviewed: !asking.reviewed && asking.redefined.length > 0 })];
    return [LAND.change(state, action === "squash" ? { squash: !asking.squash, pr: false } : { pr: !asking.pr })];
  },
  draw(scene, asking, over) {
    const { theme, mouseAreas } = scene;
    const { work, squash, pr, redefined, reviewed } = asking;
    const { changes, into } = work;
    const width = dialogWidth(over, 70);
    const choice = (word: string, chosen: boolean) =>
      chosen ? span(`● ${word}   `, theme.key) : span(`○ ${word}   `, theme.subtle);
    const warnings = [
      ...work.warnings,
      redefined.length > 0 && `It changed what defines a check: ${listing(redefined, 5)}.`,
    ];
    const foot: Line[] = [
      ...(redefined.length > 0 ? [[span(`[${reviewed ? "x" : " "}] I have read those changes`)]] : []),
      [],
      [choice("merge", !squash && !pr), choice("squash", squash && !pr), choice("pull request", pr)],
      [],
      [span("[ Land ]", theme.badge)],
      [],
    ];
    const told = [
      [],
      ...(changes ? [[span(joined(plural(changes.files ?? 0, "file"), countWords(changes)), theme.heading)]] : []),
      ...paragraph(landingStory(into, pr), width, 4),
      ...warnings.flatMap((text) => (text ? paragraph(text, width, 3, theme.warning) : [])),
    ].slice(0, Math.max(0, over.height - 2 - foot.length));
    const lines = [...told, ...foot];
    const inside = drawDialog(scene, over, { title: `Land ${work.title}${into ? ` on ${into}` : ""}?`, width, lines });
    const onRow = (row: number, x: number, columns: number, click: (state: Dashboard) => Step): unknown =>
      mouseAreas.push({ area: { ...rowOf(inside, lines.length - row), x: inside.x + x, width: columns }, click });
    onRow(2, 0, 8, (state) => submit(state, asking));
    onRow(4, 0, 21, (state) => [LAND.change(state, { squash: false, pr: false })]);
    onRow(4, 10, 11, (state) => [LAND.change(state, { squash: true, pr: false })]);
    onRow(4, 21, 14, (state) => [LAND.change(state, { pr: true })]);
  },
});

/** It opens at once, so that a key typed ahead reaches nothing else. */
export function land(state: Dashboard, work: ShownWork): Step {
  if (work.underWay) return openProgress(state, work.name);
  if (!work.shown) return showMessage(state, `Radar has not read the changes of ${work.title} yet.`, "warning");
  const isThis = (asking: Asking): boolean => asking.work === work;
  return [
    LAND.open(state, { work, squash: false, pr: false, redefined: [], reviewed: false }),
    ask(
      "radar.landing.get",
      { name: work.name },
      (later, { landing }) => [
        LAND.change(
          later,
          { redefined: hasEnded(landing) && landing.state !== "landed" ? landing.redefined : [] },
          isThis,
        ),
      ],
      // It has had no landing.
      (later) => [later],
    ),
  ];
}

export function landAgent(state: Dashboard, agent: Agent): Step {
  const { git, review, item } = agent;
  // The row hears of newer work before the Changes page has fetched it.
  const revision = state.features.map((feature) => feature.revisionOnShow?.(state)).find(Boolean) ?? git?.revision;
  return land(state, {
    name: landingName(agent),
    title: item?.name ?? agent.name,
    into: git?.base ?? null,
    shown: revision ? { revision } : null,
    changes: git && revision === git.revision ? git : null,
    underWay: isLanding(agent),
    warnings: review?.unsent ? [`You have ${plural(review.unsent, "unsent comment")} on it.`] : [],
  });
}
