// `radar history show`.
import { callerVariables } from "../../../client/caller.ts";
import type { Daemon } from "../../../client/daemon.ts";
import { argument, command, flag, integer, option, usageError } from "../../../commands/command.ts";
import type { Title } from "../../../model/conversation.ts";
import { RadarError } from "../../../model/errors.ts";
import { type ConversationPage, type PagedEntry, unreadIn } from "../model/pages.ts";
import { betterTitle, titleOf } from "../model/work.ts";
import { conversationText } from "./show-text.ts";

/** Its JSON is one string, and Node's strings end at 512 million characters. */
const MAX_CHARACTERS = 200_000_000;

const isPrompt = ({ role }: PagedEntry): boolean => role === "user";

/** Newest first, as far back as `prompts` of them. */
async function pagesOf(daemon: Daemon, given: string, subagent: string | undefined, prompts: number) {
  const pages: ConversationPage[] = [];
  const asked = { conversation: given, subagent, env: callerVariables(), whole: true };
  for (let [before, seen, length] = [undefined as number | undefined, 0, 0]; ; ) {
    const page = await daemon.call("radar.conversation.read", { ...asked, before });
    const { id } = page.conversation;
    if (id !== (pages[0]?.conversation.id ?? id))
      throw new RadarError("target_changed", `${given} began another conversation while it was read. Try again.`);
    pages.push(page);
    seen += page.entries.filter(isPrompt).length;
    length += page.entries.reduce((sum, { text }) => sum + text.length, 0);
    if (!page.older || seen >= prompts) return pages;
    if (length > MAX_CHARACTERS)
      throw new RadarError("too_large", "It has over 200 million characters. Show its end with --last N.");
    before = page.entries[0]?.position;
    // Looking for the start of an id lists every conversation, so it is done once.
    const [, host = "", name = ""] = /^(.*\/)?(.*)$/s.exec(given) ?? [];
    if (!page.conversation.agent && !page.conversation.parent && id.startsWith(name)) asked.conversation = host + id;
  }
}

export const show = command({
  name: "history show",
  summary: "Print a conversation as Markdown",
  example: "fix-login --last 3",
  access: "read",
  input: {
    conversation: argument("ID|NAME", "an agent's name, a conversation's id, or the start of only one id"),
    last: integer("N", "only the last N prompts, and what followed them"),
    results: flag("also print the results of tool calls, which the JSON always has"),
    subagent: option("ID", "the conversation of one of its subagents instead"),
  },
  async run({ conversation: given, last = Infinity, results, subagent }, { daemon }) {
    if (last < 1) throw usageError("--last must be at least 1.");
    const pages = await pagesOf(daemon, given, subagent, last);
    const all = pages.toReversed().flatMap((page) => page.entries);
    const prompts = all.filter(isPrompt);
    const first = prompts.at(-last);
    const entries = first ? all.slice(all.indexOf(first)) : all;
    const named = pages.reduce<Title | null>((best, page) => betterTitle(best, page.conversation.title), null);
    const title = titleOf(named, pages.at(-1)?.older ? null : (prompts[0]?.text ?? null));
    const whole = { ...(pages[0] as ConversationPage).conversation, title, entries, unread: unreadIn(entries) };
    const json = { conversation: { ...whole, entries: entries.map(({ position: _, index: __, ...entry }) => entry) } };
    return {
      json,
      get text() {
        return conversationText(whole, !!results);
      },
    };
  },
});
