import { Coins } from "lucide-preact";
import type { VNode } from "preact";
import { costWords, fillWords } from "../../../model/usage.ts";
import type { Agent } from "../../../protocol/views.ts";
import type { WebFeature } from "../../../web/browser/state/features.ts";
import { lazy } from "../../../web/browser/ui/lazy.tsx";
import { Meter } from "../../../web/browser/ui/parts.tsx";
import { usageFacts } from "../model/words.ts";

function Figures({ agent: { context, usage } }: { agent: Agent }): VNode {
  return (
    <>
      <span class="fill" title="Context used">
        {context && (
          <>
            {context.percent !== null && <Meter percent={context.percent} />}
            {fillWords(context)}
            <span class="unseen"> of context</span>
          </>
        )}
      </span>
      <span class="cost">{usage && costWords(usage)}</span>
    </>
  );
}

const View = lazy(async () => (await import("./usage.tsx")).UsagePage);

export const USAGE: WebFeature = {
  pages: [{ path: "usage", label: "Usage", Icon: Coins, View }],
  Figures,
  facts: usageFacts,
};
