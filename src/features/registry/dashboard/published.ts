import type { Node } from "../../../client/tree/types.ts";
import { answerTo, want } from "../../../dashboard/requests.ts";
import type { Dashboard, Want } from "../../../dashboard/state.ts";
import type { Results } from "../../../protocol/methods.ts";
import type { Agent } from "../../../protocol/views.ts";

const publishedFor = ({ id, session_id }: Agent): Want<"radar.survey.agent"> =>
  want("radar.survey.agent", { agent: id }, { everyMs: 1000, tag: session_id });

/** What others have published of the node's agent. */
export const wantPublished = (_state: Dashboard, node: Node): Want[] =>
  "agent" in node ? [publishedFor(node.agent)] : [];

export const publishedOf = (state: Dashboard, agent: Agent): Results["radar.survey.agent"] | undefined =>
  answerTo(state, publishedFor(agent));
