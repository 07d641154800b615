// Past conversations on this machine: the latest, or those that match a search.
import { History as HistoryIcon, Search } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { joined } from "../../../model/words.ts";
import { sanitise } from "../../../terminal/text.ts";
import { shortPath } from "../../../web/browser/state/agents.ts";
import { useQuery } from "../../../web/browser/state/query.ts";
import { go, parameter } from "../../../web/browser/state/router.ts";
import { Head, Page } from "../../../web/browser/ui/page.tsx";
import { Age, Empty, Loaded, Note } from "../../../web/browser/ui/parts.tsx";
import { agentPath } from "../../../web/contract.ts";
import { type PastConversation, SEARCH_LIMIT } from "../history/types.ts";
import { Transcript, useConversation } from "./conversation.tsx";

const TYPING_MS = 250;
const INDEXING_MS = 1500;

function Marked({ text, search }: { text: string; search: string }): VNode {
  const words = search.match(/[\p{L}\p{N}_]+/gu);
  const parts = words ? sanitise(text).split(new RegExp(`(${words.join("|")})`, "iu")) : [sanitise(text)];
  return <p class="match">{parts.map((part, at) => (at % 2 === 1 ? <mark key={at}>{part}</mark> : part))}</p>;
}

function Found({ found, search }: { found: PastConversation; search: string }): VNode {
  const { id, title, kind, cwd, agent, matches, updated_at } = found;
  return (
    <li>
      <a class="entry tall" href={`/history/${encodeURIComponent(id)}`}>
        <div class="titles">
          <b>{title ?? "Untitled"}</b>
          <p>{joined(agent, kind, cwd && shortPath(cwd))}</p>
          {matches
            .filter(({ role }) => role !== "title")
            .map(({ text }, at) => (
              <Marked key={at} text={text} search={search} />
            ))}
        </div>
        <Age at={updated_at} />
      </a>
    </li>
  );
}

function Searching(): VNode {
  const typed = parameter("q") ?? "";
  const [text, setText] = useState(typed.trim());
  const [round, setRound] = useState(0);
  const common = { limit: SEARCH_LIMIT, no_wait: true };
  const listed = useQuery("radar.history.list", text ? null : common, round);
  const searched = useQuery("radar.history.search", text ? { ...common, text } : null, round);
  const query = text ? searched : listed;
  useEffect(() => {
    const timer = setTimeout(setText, TYPING_MS, typed.trim());
    return () => clearTimeout(timer);
  }, [typed]);
  useEffect(() => {
    const timer = query.data?.indexing && setTimeout(setRound, INDEXING_MS, round + 1);
    return () => clearTimeout(timer);
  }, [query.data]);
  const search = (q: string): void => go(q ? `/history?${new URLSearchParams({ q })}` : "/history", { replace: true });
  return (
    <Page title="History" subtitle="Every conversation on this machine">
      <label class="search">
        <Search />
        <input
          type="search"
          aria-label="Search conversations"
          placeholder="Search conversations"
          value={typed}
          onInput={(event) => search(event.currentTarget.value)}
        />
      </label>
      <Loaded query={query}>
        {({ conversations, more, indexing }) => (
          <>
            {indexing && (
              <Note>
                Still indexing: {indexing.done} of {indexing.total} conversations so far.
              </Note>
            )}
            {conversations.length > 0 ? (
              <ul class="rows">
                {conversations.map((found) => (
                  <Found key={found.id} found={found} search={text} />
                ))}
              </ul>
            ) : (
              !indexing && <Empty Icon={HistoryIcon} title={text ? "Nothing matches" : "No conversations yet"} />
            )}
            {more && <p class="hint">There are more. Search to narrow them down.</p>}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Past({ id }: { id: string }): VNode {
  const reading = useConversation(id);
  const { title, kind, cwd, agent } = reading.page?.conversation ?? {};
  return (
    <div class="page agent">
      <Head title={title?.text ?? "Conversation"} subtitle={joined(kind, cwd && shortPath(cwd))} back="/history">
        {agent && (
          <a class="button small" href={agentPath(agent)}>
            Open agent
          </a>
        )}
      </Head>
      <Transcript reading={reading} />
    </div>
  );
}

export const History = ({ id }: { id?: string | undefined }): VNode => (id ? <Past key={id} id={id} /> : <Searching />);
