// Past conversations on every machine: the latest, or those that match a search.
import { History as HistoryIcon, Search } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { hostOf, nameOn } from "../../../client/machines.ts";
import { joined } from "../../../model/words.ts";
import { sanitise } from "../../../terminal/text.ts";
import { shortPath } from "../../../web/browser/state/agents.ts";
import { useEveryHost } from "../../../web/browser/state/every-host.ts";
import { go, parameter } from "../../../web/browser/state/router.ts";
import { Head, Page } from "../../../web/browser/ui/page.tsx";
import { Age, Empty, Loaded, Missing, Note } from "../../../web/browser/ui/parts.tsx";
import { agentPath } from "../../../web/contract.ts";
import { mergeHistories, type Placed } from "../history/merge.ts";
import { SEARCH_LIMIT } from "../history/types.ts";
import { Transcript, useConversation } from "./conversation.tsx";

const TYPING_MS = 250;
const INDEXING_MS = 1500;

function Marked({ text, search }: { text: string; search: string }): VNode {
  const words = search.match(/[\p{L}\p{N}_]+/gu);
  const parts = words ? sanitise(text).split(new RegExp(`(${words.join("|")})`, "iu")) : [sanitise(text)];
  return <p class="match">{parts.map((part, at) => (at % 2 === 1 ? <mark key={at}>{part}</mark> : part))}</p>;
}

function Found({ found, search }: { found: Placed; search: string }): VNode {
  const { id, host, title, kind, cwd, agent, matches, updated_at } = found;
  return (
    <li>
      <a class="entry tall" href={`/history/${encodeURIComponent(nameOn(host, id))}`}>
        <div class="titles">
          <b>{title ?? "Untitled"}</b>
          <p>{joined(agent, kind, cwd ? shortPath(nameOn(host, cwd)) : host !== "local" && host)}</p>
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
  const [method, params] = text
    ? (["radar.history.search", { ...common, text }] as const)
    : (["radar.history.list", common] as const);
  const query = useEveryHost(method, params, () => round);
  const answers = query.data ?? [];
  const conversations = mergeHistories(answers);
  const building = answers.find(([, history]) => history.indexing);
  const indexing = building?.[1].indexing;
  useEffect(() => {
    const timer = setTimeout(setText, TYPING_MS, typed.trim());
    return () => clearTimeout(timer);
  }, [typed]);
  useEffect(() => {
    const timer = indexing && setTimeout(setRound, INDEXING_MS, round + 1);
    return () => clearTimeout(timer);
  }, [indexing]);
  const search = (q: string): void => go(q ? `/history?${new URLSearchParams({ q })}` : "/history", { replace: true });
  return (
    <Page title="History" subtitle="Every conversation">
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
      <Missing lines={query.missing} />
      <Loaded query={query}>
        {() => (
          <>
            {indexing && (
              <Note>
                Still indexing{building[0] !== "local" && ` on ${building[0]}`}: {indexing.done} of {indexing.total}{" "}
                conversations so far.
              </Note>
            )}
            {conversations.length > 0 ? (
              <ul class="rows">
                {conversations.map((found) => (
                  <Found key={nameOn(found.host, found.id)} found={found} search={text} />
                ))}
              </ul>
            ) : (
              !indexing &&
              query.missing.length === 0 && (
                <Empty Icon={HistoryIcon} title={text ? "Nothing matches" : "No conversations yet"} />
              )
            )}
            {answers.some(([, { more }]) => more) && <p class="hint">There are more. Search to narrow them down.</p>}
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
      <Head
        title={title?.text ?? "Conversation"}
        subtitle={joined(kind, cwd && shortPath(nameOn(hostOf(id), cwd)))}
        back="/history"
      >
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
