// The Runs view: every Run above, and the chosen one's attempts and criteria below.

import { hostOf, type Machine } from "../../../client/machines.ts";
import type { ActionIn } from "../../../config/keys/defaults.ts";
import { inKeys } from "../../../dashboard/advice.ts";
import { attach } from "../../../dashboard/attach.ts";
import { missingFrom, otherMachines, wantsOn } from "../../../dashboard/every-host.ts";
import { layOut } from "../../../dashboard/layout.ts";
import { confirm, offer } from "../../../dashboard/overlays/confirm.ts";
import { openHelp } from "../../../dashboard/overlays/help.ts";
import { type Handle, moved, overlay } from "../../../dashboard/overlays/kind.ts";
import { ask, failureOf, operate, showMessage, want, whyOffline } from "../../../dashboard/requests.ts";
import { type Dashboard, type Step, selectedAgent, type Want } from "../../../dashboard/state.ts";
import { reveal } from "../../../dashboard/tree/selection.ts";
import {
  below,
  drawCentred,
  drawPanel,
  firstShown,
  gutter,
  highlight,
  paragraph,
  rowOf,
  SEPARATOR,
  WHEEL_ROWS,
} from "../../../dashboard/widgets/shapes.ts";
import { hasEnded } from "../../../model/state.ts";
import { listing } from "../../../model/words.ts";
import { inset, type Rect } from "../../../terminal/frame.ts";
import { type Line, span } from "../../../terminal/spans.ts";
import type { AttemptView, RunView } from "../protocol.ts";
import { lookOf, openDiffs, openEvidence, runSheet } from "./run-sheet.ts";

interface Choice {
  /** By id, so that a new Run at the top cannot slip under a key. */
  id: string | null;
  attempt: number;
  scroll: number;
}

interface View extends Choice {
  /** Other machines' Runs, which are held only while this is open. */
  remote: ReadonlyMap<string, readonly RunView[]>;
}

/** An older Radar does not say when its Runs change. */
const OLDER_EVERY_MS = 3000;

export function runsOf(state: Dashboard): readonly RunView[] {
  const [own = [], remote] = [state.sections.runs, RUNS.read(state)?.remote];
  const others = otherMachines(state).flatMap(({ host, reachable }) => (reachable && remote?.get(host)) || []);
  return others.length === 0 ? own : [...own, ...others].sort((a, b) => b.created_at.localeCompare(a.created_at));
}

const asking =
  ({ sections }: Dashboard) =>
  ({ host, older }: Machine): Want => {
    const keep = (later: Dashboard, { runs }: { runs: RunView[] }): Dashboard =>
      RUNS.change(later, { remote: new Map(RUNS.read(later)?.remote).set(host, runs) });
    const tag = sections.remote_runs?.filter(({ id }) => hostOf(id) === host).map(({ revision }) => revision);
    return want("radar.run.list", { host }, { tag, keep, ...(older && { everyMs: OLDER_EVERY_MS }) });
  };

function missingLines(state: Dashboard, width: number): Line[] {
  const lines = missingFrom(state, asking(state), (host) => !!RUNS.read(state)?.remote.has(host));
  return lines.flatMap((text) => paragraph(text, width - 4, 2, state.theme.warning)).slice(0, 6);
}

/** The chosen Run is another machine's, whose answer is on its way. */
const isAwaited = (state: Dashboard, { id, remote }: View): boolean =>
  otherMachines(state).some(
    (machine) =>
      machine.host === hostOf(id ?? "") &&
      machine.reachable &&
      !remote.has(machine.host) &&
      !failureOf(state, asking(state)(machine)),
  );

const chosenRun = (state: Dashboard, { id }: Choice): RunView | undefined => runsOf(state).find((run) => run.id === id);
const choosing = (run: RunView | undefined): Choice => ({
  id: run?.id ?? null,
  attempt: (run?.version?.attempt ?? 1) - 1,
  scroll: 0,
});

function panels(state: Dashboard, body: Rect): [list: Rect, sheet: Rect] {
  const height =
    Math.min(runsOf(state).length, Math.max(1, Math.floor(body.height / 4))) +
    missingLines(state, body.width).length +
    2;
  return [{ ...body, height }, below(body, height)];
}

function scrolled(state: Dashboard, choice: Choice, rows: (page: number) => number): Step {
  const run = chosenRun(state, choice);
  const { width, height } = inset(panels(state, layOut(state).body)[1], 2, 1);
  const last = run ? runSheet(state, run, choice.attempt, width).length - height : 0;
  return [RUNS.change(state, { scroll: Math.max(0, Math.min(last, choice.scroll + rows(height))) })];
}

function onRun(state: Dashboard, run: RunView, attempt: AttemptView, action: ActionIn<"runs">): Step {
  const { id, name } = run;
  const refusal = whyOffline(state);
  if (refusal) return showMessage(state, refusal, "warning");
  switch (action) {
    case "open": {
      const running = attempt.sessions.filter((session) => session.state && !hasEnded(session.state));
      const agent = (running.find((session) => session.state === "blocked") ?? running[0])?.agent;
      return agent
        ? attach(reveal(state, agent), { agent }, "attach")
        : showMessage(state, "None of its agents is running.");
    }
    case "evidence":
      return [
        state,
        ask("radar.run.get", { run: id }, (later, whole) => [
          openEvidence(later, run, whole.run.attempts[attempt.number - 1] ?? attempt),
        ]),
      ];
    case "diffs":
      return [state, ask("radar.run.diff", { run: id }, (later, { diffs }) => [openDiffs(later, run, diffs)])];
    case "accept": {
      const redefined = attempt.state === "needs_review" ? (attempt.rounds.at(-1)?.redefined ?? []) : [];
      const reviewed = redefined.length > 0;
      const changed = reviewed
        ? `It changed what defines its checks: ${listing(redefined)}. Accept only if you have read that. `
        : "";
      if (attempt.state !== "passed" && !reviewed)
        return showMessage(state, `Attempt ${attempt.number} has not passed.`);
      return offer(state, {
        title: `Accept attempt ${attempt.number} of ${name}?`,
        verb: "Accept",
        story: `${changed}The tree that passed becomes a Version, which never changes.${run.ended_at ? "" : " The other attempts are stopped."}`,
        act: (later) =>
          operate(later, {
            doing: `Accepting ${name}`,
            method: "radar.run.accept",
            params: { run: id, attempt: attempt.number, ...(reviewed && { reviewed }) },
            done: (result) => `Made ${result.run.version?.ref}.`,
          }),
      });
    }
    case "merge": {
      const { draft } = attempt;
      const merge = state.features.find((feature) => feature.mergeWorktree)?.mergeWorktree;
      return draft && merge
        ? merge(state, { id: draft.path, name: draft.name })
        : showMessage(state, "It has no Draft.");
    }
    default:
      if (run.ended_at) return showMessage(state, `${name} has ended.`);
      return confirm(state, {
        title: `Cancel ${name} (${id})?`,
        verb: "Stop the Run",
        story: "Its agents are stopped. Its Drafts are kept.",
        act: (later) =>
          operate(later, {
            doing: `Cancelling ${name}`,
            method: "radar.run.cancel",
            params: { run: id },
            done: () => `Cancelled ${name}.`,
          }),
      });
  }
}

const RUNS: Handle<View> = overlay({
  keys: "runs",
  covers: "body",
  wants: (state) => wantsOn(otherMachines(state), asking(state)),
  offers(state, choice, action) {
    const run = chosenRun(state, choice);
    const attempt = run?.attempts[choice.attempt];
    const offered: Partial<Record<typeof action, boolean>> = {
      close: true,
      help: true,
      next_attempt: (run?.attempts.length ?? 0) > 1,
      accept: !run?.version && (attempt?.state === "passed" || !!attempt?.rounds.at(-1)?.redefined?.length),
      merge: !!run?.version,
      cancel: run?.ended_at === null,
    };
    return offered[action] ?? !!run;
  },
  settle: (state, choice) =>
    chosenRun(state, choice) || runsOf(state).length === 0 || isAwaited(state, choice)
      ? null
      : [RUNS.change(state, choosing(runsOf(state)[0]))],
  onAction(state, choice, action) {
    if (action === "close") return [RUNS.close(state)];
    if (action === "help") return [openHelp(state, ["runs"])];
    const [runs, run] = [runsOf(state), chosenRun(state, choice)];
    if (!run) return [state];
    if (action === "page_down" || action === "page_up")
      return scrolled(state, choice, (page) => (action === "page_up" ? -page : page));
    const to = moved(action, runs.indexOf(run), 1, runs.length - 1);
    if (to !== null) return [RUNS.change(state, choosing(runs[to]))];
    const { length } = run.attempts;
    if (action === "next_attempt" || action === "previous_attempt")
      return [
        RUNS.change(state, { attempt: (choice.attempt + (action === "next_attempt" ? 1 : length - 1)) % length }),
      ];
    return onRun(state, run, run.attempts[choice.attempt] as AttemptView, action);
  },
  draw(scene, choice, body) {
    const { frame, state, theme, clock, mouseAreas } = scene;
    const [runs, run] = [runsOf(state), chosenRun(state, choice)];
    const missing = missingLines(state, body.width);
    if (!run) {
      drawPanel(scene, body, true, "Runs");
      const none = [[span(inKeys(state.keymap, 'No Runs. Start one with "radar run start FILE".'))]];
      drawCentred(scene, inset(body, 1, 1), missing.length > 0 ? missing : none);
      return;
    }
    const [list, sheet] = panels(state, body);
    drawPanel(scene, list, false, `Runs · ${runs.length}`);
    frame.writeLines(inset(list, 2, 1), missing);
    const rows = below(inset(list, 1, 1), missing.length);
    const first = firstShown(runs.indexOf(run), runs.length, rows.height);
    for (const [index, one] of runs.slice(first, first + rows.height).entries()) {
      const area = rowOf(rows, index);
      const [mark, ink] = lookOf(one);
      const rest = [
        "",
        one.version && "accepted",
        one.runtime === "down" && "tmux is down",
        clock.age(one.created_at),
        one.id,
      ];
      const line = [
        span(`${mark} ${one.name}${SEPARATOR}${one.state}`, theme[ink]),
        span(rest.filter((text) => typeof text === "string").join(SEPARATOR), theme.subtle),
      ];
      frame.write(area.x, area.y, [gutter(scene, one === run), ...line], area.width);
      if (one === run) highlight(scene, area);
      mouseAreas.push({ area, click: (now) => [RUNS.change(now, choosing(one))] });
    }
    const area = inset(sheet, 2, 1);
    const lines = runSheet(state, run, choice.attempt, area.width).slice(choice.scroll);
    drawPanel(scene, sheet, true, run.name, lines.length > area.height ? "more ↓" : "");
    frame.writeLines(area, lines);
    mouseAreas.push({ area, wheel: (now, direction) => scrolled(now, choice, () => direction * WHEEL_ROWS) });
  },
});

/** It opens on the selected agent's own Run, if that has one. */
export function openRuns(state: Dashboard): Step {
  const seat = selectedAgent(state)?.run;
  const choice = seat ? { id: seat.id, attempt: seat.attempt - 1, scroll: 0 } : choosing(runsOf(state)[0]);
  return [RUNS.open(state, { ...choice, remote: new Map() })];
}
