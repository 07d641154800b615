import type { VNode } from "preact";
import type { WebFeature } from "../../../web/browser/state/features.ts";
import { fleet } from "../../../web/browser/state/link.ts";
import { Note } from "../../../web/browser/ui/parts.tsx";

/** An empty inbox says nothing of a host that is out of touch. */
function Alerts(): VNode {
  const down = fleet.value.sections.hosts?.filter(({ status }) => status === "stale" || status === "unavailable");
  return (
    <>
      {down?.map(({ name, problem }) => (
        <Note key={name} tone="warning">
          <b>{name} is out of touch.</b> {problem?.message}
        </Note>
      ))}
    </>
  );
}

export const HOSTS: WebFeature = { Alerts };
