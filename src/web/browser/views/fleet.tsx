import { Plus, Radar, Search } from "lucide-preact";
import type { VNode } from "preact";
import { hasEnded, needsYou } from "../../../model/state.ts";
import { plural } from "../../../model/words.ts";
import type { Agent } from "../../../protocol/views.ts";
import { fleet, hasFleet, isReadOnly } from "../state/link.ts";
import { go, parameter } from "../state/router.ts";
import { Page } from "../ui/page.tsx";
import { Empty, Tabs, Waiting } from "../ui/parts.tsx";
import { Alerts, Groups, Panels } from "./rows.tsx";

const FILTERS: [key: string, label: string, fits: (agent: Agent) => boolean][] = [
  ["", "All", () => true],
  ["needs-you", "Needs you", needsYou],
  ["working", "Working", ({ state }) => state === "working" || state === "waiting" || state === "starting"],
  ["ended", "Ended", ({ state }) => hasEnded(state)],
];

function addressOf(show: string, q: string): string {
  const query = String(new URLSearchParams({ ...(show && { show }), ...(q && { q }) }));
  return query ? `/fleet?${query}` : "/fleet";
}

export function Fleet(): VNode {
  const [show, typed] = [parameter("show") ?? "", parameter("q") ?? ""];
  const agents = [...fleet.value.agents.values()];
  const words = typed.toLowerCase().split(/\s+/).filter(Boolean);
  const fits = FILTERS.find(([key]) => key === show)?.[2] ?? (() => true);
  const holds = ({ name, kind, workspace, title }: Agent, word: string): boolean =>
    `${name} ${kind} ${workspace} ${title ?? ""}`.toLowerCase().includes(word);
  const shown = agents.filter((agent) => fits(agent) && words.every((word) => holds(agent, word)));
  return (
    <Page title="Fleet" subtitle={hasFleet.value && plural(agents.length, "agent")} look="broad">
      <Alerts />
      <Panels />
      {agents.length > 0 && (
        <div class="toolbar">
          <label class="search">
            <Search />
            <input
              type="search"
              aria-label="Filter agents"
              placeholder="Filter agents"
              value={typed}
              onInput={(event) => go(addressOf(show, event.currentTarget.value), { replace: true })}
            />
          </label>
          <Tabs
            label="Which agents"
            look="segments"
            tabs={FILTERS.map(([key, label]) => [label, addressOf(key, typed), key === show])}
          />
        </div>
      )}
      <div class="stack full">
        <Groups agents={shown} />
      </div>
      {!hasFleet.value && <Waiting />}
      {agents.length > 0 && shown.length === 0 && <Empty Icon={Search} title="No agent matches" />}
      {hasFleet.value && agents.length === 0 && (
        <Empty Icon={Radar} title="No agents yet">
          {!isReadOnly.value && (
            <a class="button primary" href="/launch">
              <Plus /> New task
            </a>
          )}
        </Empty>
      )}
    </Page>
  );
}
