// Lands the work that was on show, and no other.

import { ArrowUpToLine } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ShownWork } from "../../../model/shown-work.ts";
import { listing, plural } from "../../../model/words.ts";
import type { Agent } from "../../../protocol/views.ts";
import { canReach, capital } from "../../../web/browser/state/agents.ts";
import { call, canAct, fleet } from "../../../web/browser/state/link.ts";
import { useQuery } from "../../../web/browser/state/query.ts";
import { operate, tell, tellError } from "../../../web/browser/state/receipts.ts";
import { Button, Counts, Note, Switch } from "../../../web/browser/ui/parts.tsx";
import { Confirm } from "../../../web/browser/ui/sheet.tsx";
import { landingName, landingStory, queuedWords } from "../model/shown.ts";
import { ShowProgress } from "./progress.tsx";

function Question({ work, onClose }: { work: ShownWork; onClose(): void }): VNode {
  const { name, title, into, changes } = work;
  const [how, setHow] = useState({ squash: false, pr: false, reviewed: false });
  const last = useQuery("radar.landing.get", { name }).data?.landing;
  const redefined = last?.state === "failed" ? last.redefined : [];
  const land = (): unknown =>
    operate({
      doing: `Landing ${title}`,
      method: "radar.land",
      params: { names: [name], ...work.shown, ...how, squash: how.squash && !how.pr },
      done: ({ landings: [landing] }) => ({
        tone: !landing || landing.state === "failed" ? "bad" : landing.notes.length > 0 ? "warning" : "good",
        text: landing ? [queuedWords(landing), ...landing.notes].join(" ") : "Nothing was queued.",
      }),
    });
  const option = (key: keyof typeof how, label: string, disabled = false): VNode => (
    <Switch
      label={label}
      disabled={disabled}
      checked={how[key] && !disabled}
      onChange={(on) => setHow({ ...how, [key]: on })}
    />
  );
  return (
    <Confirm title={`Land ${title}${into ? ` on ${into}` : ""}?`} verb="Land" onClose={onClose} onConfirm={land}>
      {changes && (
        <p>
          <b>{plural(changes.files ?? 0, "file")}</b> <Counts {...changes} />
        </p>
      )}
      <p>{landingStory(into, how.pr)}</p>
      {work.warnings.map((text) => (
        <Note key={text} tone="warning">
          {capital(text)}
        </Note>
      ))}
      {redefined.length > 0 && (
        <>
          <Note tone="warning">It changed what defines a check: {listing(redefined)}.</Note>
          {option("reviewed", "I have read those changes")}
        </>
      )}
      {option("squash", "Squash into one commit", how.pr)}
      {option("pr", "Through a pull request")}
    </Confirm>
  );
}

/** The question stays with the work that it was opened for. */
function LandButton({
  prepare,
  disabled,
  look = "primary",
}: {
  prepare(): Promise<ShownWork | null>;
  disabled: boolean;
  look?: string;
}): VNode {
  const [work, setWork] = useState<ShownWork | null>(null);
  return (
    <>
      <Button look={look} Icon={ArrowUpToLine} disabled={disabled} onPress={() => prepare().then(setWork, tellError)}>
        Land
      </Button>
      {work && <Question work={work} onClose={() => setWork(null)} />}
    </>
  );
}

export const LandWork = ({ work }: { work: ShownWork }): VNode =>
  work.underWay ? (
    <ShowProgress name={work.name} version={fleet.value.sections} />
  ) : (
    <LandButton disabled={!canAct.value || !work.shown} prepare={async () => work} />
  );

export function LandAgent({ agent, isCurrent }: { agent: Agent; isCurrent(): Promise<boolean> }): VNode {
  async function prepare(): Promise<ShownWork | null> {
    const { revision, comments } = (await call("radar.review.get", { name: agent.id })).review;
    // Asked second, so that the revision is of no newer work than was read.
    if (!(await isCurrent())) {
      tell({ tone: "warning", text: `${agent.name} has changed its work since you looked. Read it again.` });
      return null;
    }
    const { git, item } = agent;
    const unsent = comments.filter(({ state }) => state !== "queued").length;
    return {
      ...{ name: landingName(agent), title: item?.name ?? agent.name, into: git?.base ?? null, underWay: false },
      shown: { revision },
      changes: git?.revision === revision ? git : null,
      warnings: unsent > 0 ? [`You have ${plural(unsent, "unsent comment")} on it.`] : [],
    };
  }
  // Beside it stands Finish, or the button that sends comments.
  return (
    <LandButton
      look={agent.item && !agent.review?.unsent ? "primary" : ""}
      disabled={!canReach(agent)}
      prepare={prepare}
    />
  );
}
