import { ChevronRight, SquareKanban } from "lucide-preact";
import { plural } from "../../../model/words.ts";
import type { WebFeature } from "../../../web/browser/state/features.ts";
import { fleet } from "../../../web/browser/state/link.ts";
import { lazy } from "../../../web/browser/ui/lazy.tsx";
import { itemPath } from "../../../web/contract.ts";
import { backlogsIn } from "../backlogs.ts";

const View = lazy(async () => (await import("./board.tsx")).Board);

export const BACKLOG: WebFeature = {
  pages: [{ path: "backlog", label: "Backlog", Icon: SquareKanban, View, primary: true }],
  facts: ({ item }) => [["backlog", item && `${item.name}, ${item.state}`]],
  Offers: ({ agent: { item } }) =>
    item ? (
      <a class="button" href={itemPath(item.name)}>
        <SquareKanban /> See the item
      </a>
    ) : null,
  // Also for those whose agent is gone, or was dismissed.
  Alerts() {
    const waiting = backlogsIn(fleet.value.sections).reduce((sum, { counts }) => sum + counts.review, 0);
    return waiting > 0 ? (
      <a class="card offer to-review" href="/backlog">
        <SquareKanban />
        <p>{plural(waiting, "backlog item")} to review</p>
        <ChevronRight />
      </a>
    ) : null;
  },
};
