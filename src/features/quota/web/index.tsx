import { TimerReset } from "lucide-preact";
import type { VNode } from "preact";
import type { Agent } from "../../../protocol/views.ts";
import { canReach } from "../../../web/browser/state/agents.ts";
import { ago, now } from "../../../web/browser/state/clock.ts";
import type { WebFeature } from "../../../web/browser/state/features.ts";
import { fleet, isReadOnly, session } from "../../../web/browser/state/link.ts";
import { operate } from "../../../web/browser/state/receipts.ts";
import { Button, Meter } from "../../../web/browser/ui/parts.tsx";
import { isCurrent, keyOf } from "../model/windows.ts";
import { accountWords, continuationWords, kindWords, percentWords, timeLeft, windowName } from "../model/words.ts";

function Panel(): VNode | null {
  const quotas = fleet.value.sections.quotas?.filter((quota) => isCurrent(quota, now())) ?? [];
  if (quotas.length === 0) return null;
  return (
    <section>
      <h2 class="label">Quota</h2>
      <ul class="quotas">
        {quotas.map((quota) => {
          const { kind, host, account, resets_at } = quota;
          const isOneOfSeveral = quotas.some((one) => one.kind === kind && one.host + one.account !== host + account);
          return (
            <li key={keyOf(quota)} class="card" title={`Seen ${ago(quota.seen_at)}`}>
              <span>
                {kindWords(quota)} · {windowName(quota.window_minutes)}
              </span>
              <b>{percentWords(quota)}</b>
              <Meter percent={quota.used_percent} />
              {resets_at && <small>Resets in {timeLeft(Date.parse(resets_at) - now())}</small>}
              {isOneOfSeveral && <small>{accountWords(quota, session.value?.home ?? "")}</small>}
            </li>
          );
        })}
      </ul>
    </section>
  );
}

function Offers({ agent }: { agent: Agent }): VNode | null {
  const { id, name, reason, continuation } = agent;
  if (reason !== "usage-limit" || continuation?.by === "agent" || isReadOnly.value) return null;
  const act = (): Promise<unknown> =>
    operate({
      doing: `Setting when ${name} continues`,
      method: continuation ? "radar.quota.cancel" : "radar.quota.continue",
      params: { agent: id },
      done: ({ agent: { continuation: set } }) =>
        `${name} ${set ? continuationWords(set, now()) : "will wait for you"}.`,
    });
  return (
    <Button Icon={TimerReset} disabled={!canReach(agent)} onPress={act}>
      {continuation ? "Do not continue" : "Continue at the reset"}
    </Button>
  );
}

export const QUOTA: WebFeature = {
  Panel,
  Offers,
  facts: ({ continuation }) => [["limit", continuation && continuationWords(continuation, now())]],
};
