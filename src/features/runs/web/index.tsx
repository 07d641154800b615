import { ListChecks } from "lucide-preact";
import type { WebFeature } from "../../../web/browser/state/features.ts";
import { lazy } from "../../../web/browser/ui/lazy.tsx";
import { runPath } from "../../../web/contract.ts";

const View = lazy(async () => (await import("./runs.tsx")).Runs);

export const RUNS: WebFeature = {
  pages: [{ path: "runs", label: "Runs", Icon: ListChecks, View, primary: true }],
  facts: ({ run }) => [["run", run && `${run.name}, attempt ${run.attempt}, ${run.role}`]],
  Offers: ({ agent: { run, item } }) =>
    // An item's own page leads to its Run.
    run && !item ? (
      <a class="button" href={runPath(run.id)}>
        <ListChecks /> See the Run
      </a>
    ) : null,
};
