// Finds the conversation that a request names.
import type { Conversation } from "../../../../agents/kind.ts";
import { kindNamed } from "../../../../agents/kinds.ts";
import type { Services } from "../../../../daemon/services.ts";
import type { AgentRecord } from "../../../../model/agent.ts";
import { RadarError } from "../../../../model/errors.ts";
import { suggestion } from "../../../../model/names.ts";
import { attempt } from "../../../../model/values.ts";
import { listing } from "../../../../model/words.ts";
import type { Env } from "../../../../system/paths.ts";
import { CONVERSATIONS } from "../../api.ts";
import { inSlices } from "../slices.ts";

export interface Found {
  kind: string;
  conversation: Conversation;
  /** The agent that has it, or has the conversation that started it. */
  holder: AgentRecord | undefined;
}

export interface Which {
  conversation: string;
  subagent?: string | undefined;
  env?: Env | undefined;
}

const SHORTEST_PREFIX = 4;
/** A listing's key holds at least this much of an id, which spares opening the others. */
const ID_IN_KEY = 8;
const MAX_SUBAGENT_DEPTH = 5;

const quoted = (text: string): string => JSON.stringify(text.slice(0, 80));

function ofAgent(services: Services, holder: AgentRecord): Found {
  const { kind, name } = holder;
  const conversation = services.use(CONVERSATIONS).of(holder);
  if (conversation) return { kind, conversation, holder };
  const why = !kindNamed(kind).transcripts
    ? `Radar cannot read the conversations of ${name}'s kind, ${kind}.`
    : holder.session?.used
      ? `The transcript of ${name} cannot be found. It may have been deleted.`
      : `${name} has no conversation yet.`;
  throw new RadarError("no_conversation", `${why} "radar logs ${name}" has what it printed.`);
}

async function byPrefix(services: Services, { conversation: prefix, env }: Which, closed: AbortSignal) {
  const found = new Map<string, Omit<Found, "holder">>();
  for (const { kind, env: home } of prefix.length < SHORTEST_PREFIX ? [] : services.use(CONVERSATIONS).homes(env)) {
    await inSlices(attempt(() => kindNamed(kind).transcripts?.list(home)) ?? [], closed, ({ key, open }) => {
      const conversation = key.includes(prefix.slice(0, ID_IN_KEY)) ? attempt(open) : null;
      if (conversation?.id.startsWith(prefix)) found.set(conversation.id, { kind, conversation });
      return true;
    });
  }
  // A subagent's id may start as its parent's does.
  const all = [...found.values()].filter(({ conversation }) => !found.has(conversation.parent ?? ""));
  if (all.length <= 1) return all[0];
  const ids = all.map(({ conversation }) => conversation.id);
  throw new RadarError("ambiguous", `${quoted(prefix)} is the start of ${listing(ids, 5)}. Give more of the id.`);
}

async function byId(services: Services, which: Which, closed: AbortSignal): Promise<Found> {
  const conversations = services.use(CONVERSATIONS);
  const found = conversations.find(which.conversation, which.env) ?? (await byPrefix(services, which, closed));
  if (found) {
    const { kind, conversation } = found;
    return { kind, conversation, holder: conversations.holderOf(kind, conversation.parent ?? conversation.id) };
  }
  const names = services.fleet.all().map(({ name }) => name);
  const hint = suggestion(which.conversation, names) || ' See "radar ls" and "radar history list".';
  throw new RadarError("not_found", `There is no agent or conversation ${quoted(which.conversation)}.${hint}`);
}

function subagentOf(root: Conversation, id: string): Conversation {
  for (let [level, depth] = [[root], 0]; level.length > 0 && depth < MAX_SUBAGENT_DEPTH; depth++) {
    level = level.flatMap((one) => one.subagents());
    const found = level.find((one) => one.id === id);
    if (found) return found;
  }
  throw new RadarError("no_conversation", `The transcript of the subagent ${quoted(id)} cannot be found.`);
}

export async function resolve(services: Services, which: Which, closed: AbortSignal): Promise<Found> {
  const record = services.fleet.lookUp(which.conversation);
  const found = record ? ofAgent(services, record) : await byId(services, which, closed);
  return which.subagent ? { ...found, conversation: subagentOf(found.conversation, which.subagent) } : found;
}
