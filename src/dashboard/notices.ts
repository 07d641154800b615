// What stays under the header for as long as it is true.
import { keyFor } from "../config/keys/keymap.ts";
import { plural } from "../model/words.ts";
import { inKeys } from "./advice.ts";
import { memoize } from "./memoize.ts";
import type { Dashboard, Message } from "./state.ts";

const recoverableIn = memoize(
  (agents: Dashboard["agents"]) => [...agents.values()].filter(({ recoverable }) => recoverable).length,
);
export const countRecoverable = ({ agents }: Dashboard): number => recoverableIn(agents);

export function problemsOf({ problems, sections }: Dashboard): string[] {
  return [...new Set([...problems, ...(sections.problems ?? [])])];
}

export function noticesOf(state: Dashboard): Message[] {
  const notices: Message[] = [];
  for (const { name, status, problem } of state.servers) {
    if (status !== "unavailable") continue;
    notices.push({ tone: "error", text: `Server ${name} is unavailable${problem ? `: ${problem}` : "."}` });
  }
  if (state.options.popup) return notices;
  notices.push(...state.features.flatMap((feature) => feature.notices?.(state) ?? []));
  const recoverable = countRecoverable(state);
  if (recoverable > 0) {
    const text = `${plural(recoverable, "agent")} can be brought back: press ${keyFor(state.keymap, "recover")}.`;
    notices.push({ tone: "warning", text });
  }
  for (const text of problemsOf(state))
    if (!state.cleared.includes(text)) notices.push({ tone: "warning", text: text.replace(`${state.home}/`, "~/") });
  return notices.map(({ tone, text }) => ({ tone, text: inKeys(state.keymap, text) }));
}

/** How far the tree can be trusted, in a word. */
export function healthOf({ source, servers, sections }: Dashboard): { word: string; good: boolean } {
  if (source.status === "stale" || source.status === "unavailable")
    return { word: source.status.toUpperCase(), good: false };
  const unread = servers.filter(({ status }) => status === "unavailable");
  if (unread.length === 0 && !sections.hosts?.some(({ problem }) => problem))
    return { word: source.status, good: true };
  return { word: unread.some(({ own }) => own) ? "STALE" : "PARTIAL", good: false };
}
