// Answers the requests that read one conversation.
import type { Conversation } from "../../../../agents/kind.ts";
import { iso } from "../../../../daemon/fleet/handles.ts";
import type { Services } from "../../../../daemon/services.ts";
import type { Censor } from "../../../../model/censor.ts";
import { type Entry, newCursor, type Title } from "../../../../model/conversation.ts";
import { oneLine } from "../../../../model/words.ts";
import type { Params, Results } from "../../../../protocol/methods.ts";
import { hash } from "../../../../system/digest.ts";
import { type ConversationPage, compareSpots, type Match } from "../../model/pages.ts";
import { betterTitle, MAX_WORDS } from "../../model/work.ts";
import { inSlices } from "../slices.ts";
import { cutPage } from "./page.ts";
import { type Found, resolve, type Which } from "./resolve.ts";

/** The last few steps are sent again with what is new, as an agent may still add to them. */
const UNSETTLED_STEPS = 4;
const MAX_MATCHES = 5000;
const STEPS_AFTER_MATCH = 60;
const MAX_SUBAGENTS = 200;
const OPENING_STEPS = 200;

const censorOf = ({ fleet }: Services, { holder }: Found): Censor | undefined =>
  holder && fleet.store.censorOf(holder.id);

export async function read(
  services: Services,
  { since = "", ...asked }: Params<"radar.conversation.read">,
  closed: AbortSignal,
): Promise<ConversationPage> {
  const found = await resolve(services, asked, closed);
  const { kind, conversation, holder } = found;
  const { id, cwd, parent } = conversation;
  const censor = censorOf(services, found);
  const head = { id, kind, cwd, updated_at: iso(conversation.updatedAt()), agent: holder?.name ?? null, parent };
  // Taken first, so that what is written during the reading counts as new.
  const [which, version] = [hash(id, 12), hash(conversation.path + conversation.version(), 12)];
  const [lastWhich, lastVersion, from] = since.split(" ");
  if (lastWhich === which && lastVersion === version) {
    const nothing = { entries: [], older: false, newer: false };
    return { conversation: { ...head, title: null }, ...nothing, mark: since, unchanged: true };
  }
  const backTo = lastWhich === which ? Number(from) : undefined;
  const { title: written, ...page } = await cutPage(conversation, { ...asked, backTo }, censor, closed);
  const best = betterTitle(conversation.beside().title, written);
  const title: Title | null = best && { ...best, text: oneLine(censor?.(best.text) ?? best.text, MAX_WORDS) };
  const [unsettled = -1] = [...new Set(page.entries.map(({ position }) => position))].slice(-UNSETTLED_STEPS);
  return { conversation: { ...head, title }, ...page, mark: `${which} ${version} ${unsettled}` };
}

export async function find(
  services: Services,
  { text, ...which }: Params<"radar.conversation.find">,
  closed: AbortSignal,
): Promise<Results["radar.conversation.find"]> {
  const found = await resolve(services, which, closed);
  const censor = censorOf(services, found);
  const anyCase = text === text.toLowerCase();
  const holds = (said: string): boolean => (anyCase ? said.toLowerCase() : said).includes(text);
  const matches: Match[] = [];
  const later: number[] = [];
  const awaitingCall = new Map<string, Match>();
  let total = 0;
  await inSlices(found.conversation.before(), closed, ({ position, entries }) => {
    const before = later.length === STEPS_AFTER_MATCH ? (later[0] ?? null) : null;
    for (let index = entries.length - 1; index >= 0; index--) {
      const { role, text: said, call = "" } = entries[index] as Entry;
      const here = { position, index };
      const ofResult = role === "tool_call" ? awaitingCall.get(call) : undefined;
      if (ofResult && awaitingCall.delete(call)) Object.assign(ofResult, here);
      // A secret is not to be found out by searching for it.
      else if (holds(censor?.(said) ?? said)) {
        const match = { ...here, before, in_result: role === "tool_result" };
        if (match.in_result && call) awaitingCall.set(call, match);
        if (++total <= MAX_MATCHES) matches.push(match);
      }
    }
    if (entries.length > 0 && later.push(position) > STEPS_AFTER_MATCH) later.shift();
    return true;
  });
  return { matches: matches.sort(compareSpots), total };
}

function firstWords(conversation: Conversation): string | undefined {
  let steps = 0;
  for (const { entries } of conversation.after(newCursor()))
    if (entries[0] || ++steps > OPENING_STEPS) return entries[0]?.text;
  return undefined;
}

export async function subagents(
  services: Services,
  which: Which,
  closed: AbortSignal,
): Promise<Results["radar.conversation.subagents"]> {
  const found = await resolve(services, which, closed);
  const censor = censorOf(services, found);
  const dated = found.conversation.subagents().map((one) => ({ one, at: one.updatedAt() }));
  const listed: { id: string; title: string }[] = [];
  await inSlices(
    dated.sort((a, b) => b.at - a.at),
    closed,
    ({ one }) => {
      const words = firstWords(one);
      if (words) listed.push({ id: one.id, title: oneLine(censor?.(words) ?? words, MAX_WORDS) });
      return listed.length < MAX_SUBAGENTS;
    },
  );
  return { subagents: listed };
}
