// Every machine's Runs, and for each the evidence of its attempts.
import {
  ChevronRight,
  CircleCheck,
  CircleDashed,
  CircleOff,
  CircleX,
  Eye,
  Hand,
  ListChecks,
  LoaderCircle,
  type LucideIcon,
} from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { hostOf, machinesIn, nameOn } from "../../../client/machines.ts";
import { joined, listing, plural } from "../../../model/words.ts";
import { sanitiseLines } from "../../../terminal/text.ts";
import { capital, shortPath } from "../../../web/browser/state/agents.ts";
import { now } from "../../../web/browser/state/clock.ts";
import { useEveryHost } from "../../../web/browser/state/every-host.ts";
import { canAct, fleet, isReadOnly } from "../../../web/browser/state/link.ts";
import { useQuery } from "../../../web/browser/state/query.ts";
import { operate } from "../../../web/browser/state/receipts.ts";
import { DiffFiles } from "../../../web/browser/ui/diff.tsx";
import { Page } from "../../../web/browser/ui/page.tsx";
import {
  Age,
  Button,
  Counts,
  Empty,
  Facts,
  Loaded,
  Mark,
  Missing,
  Note,
  Output,
  type Tone,
} from "../../../web/browser/ui/parts.tsx";
import { Confirm } from "../../../web/browser/ui/sheet.tsx";
import { agentPath, runPath } from "../../../web/contract.ts";
import { duration, resultWords } from "../model/words.ts";
import type { AttemptView, RoundView, RunState, RunView } from "../protocol.ts";

const LOOKS: Partial<Record<RunState, [LucideIcon, Tone]>> = {
  passed: [CircleCheck, "good"],
  failed: [CircleX, "bad"],
  needs_review: [Eye, "warning"],
  escalated: [Hand, "warning"],
  cancelled: [CircleOff, "quiet"],
};
const lookOf = (state: RunState): [LucideIcon, Tone] => LOOKS[state] ?? [LoaderCircle, "busy"];

const RunMark = ({ state }: { state: RunState }): VNode => <Mark Icon={lookOf(state)[0]} tone={lookOf(state)[1]} />;
const RunWord = ({ state }: { state: RunState }): VNode => (
  <span class={lookOf(state)[1]}>{capital(state.replace("_", " "))}</span>
);

function Checks({ run, round }: { run: RunView; round: RoundView | undefined }): VNode {
  return (
    <div class="checks">
      {run.checks.map(({ name, command }) => {
        const result = round?.results.find((one) => one.name === name);
        const evidence = round?.evidence?.find((one) => one.name === name);
        const passed = result?.outcome === "passed";
        const [Icon, tone] = !result ? [CircleDashed, "quiet"] : passed ? [CircleCheck, "good"] : [CircleX, "bad"];
        const words = !result ? "not run" : passed ? `passed in ${duration(result.duration_ms)}` : resultWords(result);
        const output = evidence && evidence.output + (evidence.truncated ? "\n(Part of its output is left out.)" : "");
        return (
          <details key={name} open={!!result && !passed}>
            <summary class="fold">
              <ChevronRight />
              <Icon class={tone} />
              <b class="titles">{name}</b>
              <small>{words}</small>
            </summary>
            <Output>
              {sanitiseLines(`$ ${command}\n${output ?? (result ? "(its output is not shown)" : "")}`).trimEnd()}
            </Output>
          </details>
        );
      })}
    </div>
  );
}

function Changes({ run, attempt }: { run: RunView; attempt: AttemptView }): VNode {
  const query = useQuery("radar.run.diff", { run: run.id, attempt: attempt.number }, attempt.rounds.at(-1)?.tree);
  return (
    <Loaded query={query}>{({ diffs }) => diffs.map((diff) => <DiffFiles key={diff.attempt} diff={diff} />)}</Loaded>
  );
}

function Attempt({ run, attempt }: { run: RunView; attempt: AttemptView }): VNode {
  const { number, kind, model, state, reason, waiting_for, rounds, sessions } = attempt;
  const [showsDiff, setShowsDiff] = useState(false);
  const [accepting, setAccepting] = useState(false);
  const [chosen, choose] = useState<number | null>(null);
  const last = rounds.at(-1);
  const round = rounds.find((one) => one.number === chosen) ?? last;
  const redefined = state === "needs_review" ? (last?.redefined ?? []) : [];
  const reviewed = redefined.length > 0;
  const accept = (): unknown =>
    operate({
      doing: `Accepting ${run.name}`,
      method: "radar.run.accept",
      params: { run: run.id, attempt: number, ...(reviewed && { reviewed }) },
      done: (result) => `Made ${result.run.version?.ref}.`,
    });
  return (
    <article class="card item" aria-label={`Attempt ${number}`}>
      <div class="item-head">
        <RunMark state={state} />
        <div class="titles">
          <h2>Attempt {number}</h2>
          <p>
            <RunWord state={state} /> · {joined(kind, model, `round ${last?.number ?? 0} of ${run.rounds}`)}
          </p>
        </div>
        {last && <Counts {...last} />}
      </div>
      {(waiting_for ?? reason) && <Note tone={lookOf(state)[1]}>{capital(waiting_for ?? reason ?? "")}</Note>}
      {rounds.length > 1 && (
        <select
          aria-label="Round"
          value={round?.number}
          onChange={(event) => choose(Number(event.currentTarget.value))}
        >
          {rounds.map((one) => (
            <option key={one.number} value={one.number}>
              Round {one.number}: {one.passed ? "passed" : "failed"}
            </option>
          ))}
        </select>
      )}
      <Checks run={run} round={round} />
      {round && (
        <p class="hint">
          Radar ran these on tree <code>{round.tree.slice(0, 12)}</code>, with {plural(round.files, "file")} changed.
        </p>
      )}
      <div class="buttons">
        {!run.version && (state === "passed" || reviewed) && !isReadOnly.value && (
          <Button look="primary" disabled={!canAct.value} onPress={() => setAccepting(true)}>
            Accept
          </Button>
        )}
        {(attempt.draft || last) && (
          <Button onPress={() => setShowsDiff(!showsDiff)}>{showsDiff ? "Hide changes" : "Show changes"}</Button>
        )}
        {sessions.map(
          ({ agent, name, state: known }) =>
            agent &&
            known && (
              <a key={agent} class="button ghost" href={agentPath(agent)}>
                {name} <ChevronRight />
              </a>
            ),
        )}
      </div>
      {showsDiff && <Changes run={run} attempt={attempt} />}
      {accepting && (
        <Confirm
          title={`Accept attempt ${number}?`}
          verb="Accept"
          onClose={() => setAccepting(false)}
          onConfirm={accept}
        >
          {reviewed && (
            <Note tone="warning">
              It changed what defines its checks: {listing(redefined)}. Accept only if you have read that.
            </Note>
          )}
          <p>
            The tree that passed becomes a Version, which never changes.
            {!run.ended_at && " The other attempts are stopped."}
          </p>
        </Confirm>
      )}
    </article>
  );
}

/** It changes with that machine's Runs. An older Radar does not say when, and is asked each minute. */
function versionOn(host: string): unknown {
  const { sections } = fleet.value;
  const { older, reachable } = machinesIn(sections).find((one) => one.host === host) ?? {};
  const briefs = host === "local" ? sections.run_briefs : sections.remote_runs;
  return [reachable, older && Math.floor(now() / 60_000), briefs?.filter(({ id }) => hostOf(id) === host)];
}

function OneRun({ id }: { id: string }): VNode {
  const listed = fleet.value.sections.runs?.find((run) => run.id === id);
  const query = useQuery("radar.run.get", { run: id }, JSON.stringify(listed ?? versionOn(hostOf(id))));
  const [cancelling, setCancelling] = useState(false);
  const known = query.data?.run ?? listed;
  const cancel = (): unknown =>
    operate({ doing: "Cancelling", method: "radar.run.cancel", params: { run: id }, done: () => "Cancelled the Run." });
  return (
    <Page title={known?.name ?? "Run"} subtitle={known && <RunWord state={known.state} />} back="/runs">
      <Loaded query={query}>
        {({ run }) => (
          <>
            {run.runtime === "down" && <Note tone="warning">tmux is down. Its agents are as last seen.</Note>}
            {[run.question, ...run.notes].map(
              (note) =>
                note && (
                  <Note key={note} tone="warning">
                    {note}
                  </Note>
                ),
            )}
            <div class="card">
              <Facts
                facts={[
                  ["goal", run.goal.trim()],
                  ["progress", run.ended_at ? null : run.progress],
                  ["summary", run.summary],
                  ["project", joined(shortPath(nameOn(hostOf(id), run.repository)), run.base)],
                  ["accepted", run.version?.ref],
                ]}
              />
            </div>
            {run.attempts.map((attempt) => (
              <Attempt key={attempt.number} run={run} attempt={attempt} />
            ))}
            {!run.ended_at && !isReadOnly.value && (
              <Button look="bad" disabled={!canAct.value} onPress={() => setCancelling(true)}>
                Cancel the Run
              </Button>
            )}
          </>
        )}
      </Loaded>
      {cancelling && (
        <Confirm
          title="Cancel the Run?"
          verb="Stop the Run"
          look="danger"
          onClose={() => setCancelling(false)}
          onConfirm={cancel}
        >
          <p>Its agents are stopped. Its Drafts are kept.</p>
        </Confirm>
      )}
    </Page>
  );
}

function AllRuns(): VNode {
  const query = useEveryHost("radar.run.list", {}, versionOn);
  return (
    <Page title="Runs" subtitle="Agents that work until their checks pass">
      <Missing lines={query.missing} />
      <Loaded query={query}>
        {(answers) => {
          const runs = answers
            .flatMap(([, answer]) => answer.runs)
            .sort((a, b) => b.created_at.localeCompare(a.created_at));
          if (runs.length === 0 && query.missing.length > 0) return null;
          return runs.length === 0 ? (
            <Empty Icon={ListChecks} title="No Runs yet">
              <p>
                Start one with <code>radar run start</code>.
              </p>
            </Empty>
          ) : (
            <ul class="rows">
              {runs.map(({ id, name, state, goal, version, created_at }) => (
                <li key={id}>
                  <a class="entry" href={runPath(id)}>
                    <RunMark state={state} />
                    <div class="titles">
                      <b>{name}</b>
                      <p>
                        <RunWord state={state} /> · {joined(version && "accepted", goal)}
                      </p>
                    </div>
                    <Age at={created_at} />
                  </a>
                </li>
              ))}
            </ul>
          );
        }}
      </Loaded>
    </Page>
  );
}

export const Runs = ({ id }: { id?: string | undefined }): VNode => (id ? <OneRun key={id} id={id} /> : <AllRuns />);
