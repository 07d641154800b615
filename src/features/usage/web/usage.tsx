// What the last 30 days cost, on each machine and by day.
import { Coins } from "lucide-preact";
import type { VNode } from "preact";
import { costWords, tokensIn, tokenWords, type Usage } from "../../../model/usage.ts";
import { now } from "../../../web/browser/state/clock.ts";
import { useEveryHost } from "../../../web/browser/state/every-host.ts";
import { Page } from "../../../web/browser/ui/page.tsx";
import { Empty, Loaded, Missing, Note } from "../../../web/browser/ui/parts.tsx";
import { addUp, daysAgo } from "../model/totals.ts";
import { caveatsOf } from "../model/words.ts";

const DAYS = 30;
const MINUTE_MS = 60_000;

function Figures({ heading, rows }: { heading: string; rows: [string, Usage][] }): VNode {
  return (
    <section aria-label={heading}>
      <h2 class="label">{heading}</h2>
      <ul class="rows">
        {rows.map(([label, usage]) => (
          <li key={label} class="entry">
            <div class="titles">
              <b>{label}</b>
              <p>{tokenWords(tokensIn(usage))} tokens</p>
            </div>
            <b>{costWords(usage)}</b>
          </li>
        ))}
      </ul>
    </section>
  );
}

export function UsagePage(): VNode {
  const time_zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const since = daysAgo(now(), DAYS - 1).getTime();
  const query = useEveryHost("radar.usage.get", { since, time_zone }, () => Math.floor(now() / MINUTE_MS));
  return (
    <Page title="Usage" subtitle={`The last ${DAYS} days`}>
      <Missing lines={query.missing} />
      <Loaded query={query}>
        {(answers) => {
          const { total, rows, problems = [] } = addUp(answers.map(([host, { usage }]) => [host, usage]));
          const byHost = answers.map(([host, { usage }]): [string, Usage] => [
            host === "local" ? "This machine" : host,
            usage.total,
          ]);
          const isAlone = answers.length === 1 && query.missing.length === 0;
          const sum: [string, Usage][] = answers.length > 1 || isAlone ? [["Together", total]] : [];
          return (
            <>
              {[...problems, ...caveatsOf(total)].map((text) => (
                <Note key={text}>{text}</Note>
              ))}
              {rows.length > 0 && (
                <>
                  <Figures heading="Total" rows={isAlone ? byHost : [...sum, ...byHost]} />
                  <Figures
                    heading="By day"
                    rows={rows.map((row): [string, Usage] => [row.key ?? "No date", row]).reverse()}
                  />
                </>
              )}
              {rows.length + query.missing.length === 0 && <Empty Icon={Coins} title="No usage" />}
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}
