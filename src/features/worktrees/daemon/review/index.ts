// Wires reviews: their methods, and their facts in the rows.
import type { Feature, HandlersOf } from "../../../../daemon/feature.ts";
import type { Services } from "../../../../daemon/services.ts";
import type { AgentRecord } from "../../../../model/agent.ts";
import type { Agent } from "../../../../protocol/views.ts";
import { REVIEW_METHODS } from "../../review-protocol.ts";
import type { Parts } from "../methods.ts";
import { ReviewRecords } from "./records.ts";

interface Reviews extends Required<Pick<Feature, "methods" | "tick">> {
  row(record: AgentRecord): Pick<Agent, "review">;
  factsOf(root: string): Agent["review"] | null;
}

export function createReviews(services: Services, parts: Parts, onChange: () => void): Reviews {
  const { fleet, rows } = services;
  const rootOf = (record: AgentRecord): string | undefined => parts.checkouts.row(record)?.root;
  const records = new ReviewRecords(services, (root) => {
    for (const record of fleet.all()) if (rootOf(record) === root) rows.put(rows.of(record));
    onChange();
  });
  parts.records.on("changed", (path) => {
    if (!parts.records.at(path)) records.remove(path);
  });
  const handlerOf = (method: keyof HandlersOf<"review">) => async (params: never, call: never) =>
    (await import("./reviews.ts")).reviewMethods(services, parts, records)[method](params, call);
  return {
    methods: Object.fromEntries(Object.keys(REVIEW_METHODS).map((method) => [method, handlerOf(method as never)])),
    tick: () => records.settle(),
    factsOf: (root) => records.factsOf(root),
    row(record) {
      const review = records.factsOf(rootOf(record) ?? "");
      return review ? { review } : {};
    },
  };
}
