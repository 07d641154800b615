// A conversation, from its end. Earlier pages are read as the reader scrolls up to them.
import { ArrowDown, ChevronRight, LoaderCircle, MessagesSquare } from "lucide-preact";
import { Component, type VNode } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { codeOf, messageOf } from "../../../model/errors.ts";
import { oneLine, plural } from "../../../model/words.ts";
import type { Agent } from "../../../protocol/views.ts";
import { sanitiseLines } from "../../../terminal/text.ts";
import { call, isLive } from "../../../web/browser/state/link.ts";
import { tellError } from "../../../web/browser/state/receipts.ts";
import { Markdown } from "../../../web/browser/ui/markdown.tsx";
import { Button, type Children, Empty, Note, Output, Waiting } from "../../../web/browser/ui/parts.tsx";
import { withLatest, withOlder } from "../model/held.ts";
import { type ConversationPage, type PagedEntry, resultsOf } from "../model/pages.ts";
import { planWords } from "../model/words.ts";

/** A transcript grows with no change to its agent's row, so it is read at this pace while the agent works. */
const BUSY_MS = 700;
/** It can also trail the row by a moment. */
const TRAIL_MS = 1000;
/** Entries are laid out in blocks, and only the blocks that are in sight. */
const BLOCK = 25;

type Results = Map<PagedEntry, PagedEntry>;
const keyOf = ({ position, index }: PagedEntry): string => `${position}.${index}`;
const textOf = ({ text, cut }: PagedEntry): string =>
  sanitiseLines(text) + (cut ? `\n… and ${plural(cut, "more character")}` : "");

function Tool({ entry, result }: { entry: PagedEntry; result: PagedEntry | undefined }): VNode {
  const [open, setOpen] = useState(false);
  const [, tool = "", rest = entry.text] =
    entry.role === "tool_call" ? (/^([^\s:]+): (.*)/s.exec(entry.text) ?? []) : [];
  return (
    <div class="tool">
      <button type="button" class="fold" aria-expanded={open} onClick={() => setOpen(!open)}>
        <ChevronRight />
        {tool && <b>{tool}</b>}
        <span class="path">{oneLine(rest, 200)}</span>
        {(result ?? entry).failed && <span class="tag bad">failed</span>}
      </button>
      {open && <Output>{[entry, result].flatMap((one) => (one ? textOf(one) : [])).join("\n\n")}</Output>}
    </div>
  );
}

function Said({ entry, result }: { entry: PagedEntry; result: PagedEntry | undefined }): VNode {
  switch (entry.role) {
    case "user":
      return (
        <p class="bubble">
          <span class="unseen">You: </span>
          {textOf(entry)}
        </p>
      );
    case "assistant":
      return <Markdown text={textOf(entry)} />;
    case "error":
      return <Note tone="bad">{textOf(entry)}</Note>;
    case "note":
      return <p class="aside">{oneLine(entry.text, 300)}</p>;
    default:
      return <Tool entry={entry} result={result} />;
  }
}

interface BlockProps {
  entries: PagedEntry[];
  results: Results;
}

class Block extends Component<BlockProps> {
  override shouldComponentUpdate({ entries, results }: BlockProps): boolean {
    const before = this.props;
    return (
      entries.length !== before.entries.length ||
      entries.some((entry, at) => entry !== before.entries[at] || results.get(entry) !== before.results.get(entry))
    );
  }

  render({ entries, results }: BlockProps): VNode {
    return (
      <div class="block">
        {entries.map((entry) => (
          <Said key={keyOf(entry)} entry={entry} result={results.get(entry)} />
        ))}
      </div>
    );
  }
}

/** `starts` holds the keys that began blocks before, so that an earlier page regroups nothing. */
function blocksOf(entries: readonly PagedEntry[], starts: Set<string>): VNode[] {
  const results = resultsOf(entries);
  const folded = new Set(results.values());
  const blocks: PagedEntry[][] = [];
  for (const entry of entries) {
    if ((blocks.at(-1)?.length ?? BLOCK) >= BLOCK || starts.has(keyOf(entry))) {
      starts.add(keyOf(entry));
      blocks.push([]);
    }
    blocks.at(-1)?.push(entry);
  }
  return blocks.map((block) => (
    <Block key={keyOf(block[0] as PagedEntry)} entries={block.filter((one) => !folded.has(one))} results={results} />
  ));
}

interface Reading {
  page: ConversationPage | null;
  error: unknown;
  readOlder(): Promise<void>;
}

/** Reads on whenever `version` changes. */
export function useConversation(conversation: string, version?: unknown, isBusy = false): Reading {
  const held = useRef<ConversationPage | null>(null);
  const [page, setPage] = useState(held.current);
  const [error, setError] = useState<unknown>(null);
  const hold = (next: ConversationPage): void => {
    held.current = next;
    setPage(next);
    setError(null);
  };
  const live = isLive.value;
  const changes = useRef(() => {});
  useEffect(() => {
    if (!live) return;
    let [wanted, reading, again] = [true, false, false];
    // One read at a time, each from the mark that the last one gave.
    changes.current = async () => {
      again = true;
      if (reading) return;
      for (reading = true; again && wanted; ) {
        again = false;
        await call("radar.conversation.read", { conversation, since: held.current?.mark }).then(
          (latest) => wanted && hold(withLatest(held.current, latest)),
          (problem) => wanted && codeOf(problem) !== "disconnected" && setError(problem),
        );
      }
      reading = false;
    };
    return () => {
      wanted = false;
    };
  }, [conversation, live]);
  useEffect(() => {
    const readOn = (): unknown => document.hidden || changes.current();
    changes.current();
    const timer = isBusy ? setInterval(readOn, BUSY_MS) : setTimeout(changes.current, TRAIL_MS);
    return () => clearTimeout(timer);
  }, [conversation, live, version, isBusy]);

  async function readOlder(): Promise<void> {
    const before = held.current?.entries[0]?.position;
    if (before === undefined || !isLive.peek()) return;
    const older = await call("radar.conversation.read", { conversation, before }).catch(tellError);
    if (older && held.current) hold(withOlder(held.current, older, before));
  }
  return { page, error, readOlder };
}

export function Transcript({ reading: { page, error, readOlder }, children }: { reading: Reading } & Children): VNode {
  const [box, top] = [useRef<HTMLElement>(null), useRef<HTMLDivElement>(null)];
  const starts = useMemo(() => new Set<string>(), [page?.conversation.id]);
  const blocks = useMemo(() => blocksOf(page?.entries ?? [], starts), [page]);
  const [isAway, setAway] = useState(false);
  useEffect(() => {
    if (!top.current) return;
    const watch = new IntersectionObserver(([seen]) => seen?.isIntersecting && readOlder(), {
      root: box.current,
      rootMargin: "1500px",
    });
    watch.observe(top.current);
    return () => watch.disconnect();
  }, [page?.entries[0]?.position, page?.older, isLive.value]);
  const isNew = page ? page.entries.length === 0 : codeOf(error) === "no_conversation";
  return (
    <div class="transcript">
      <section
        class="scroller from-end"
        aria-label="Conversation"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
        tabIndex={0}
        ref={box}
        onScroll={({ currentTarget }) => setAway(currentTarget.scrollTop < -400)}
      >
        <div class="content talk">
          {page?.older && (
            <div ref={top}>
              <Waiting />
            </div>
          )}
          {blocks}
          {isNew && <Empty Icon={MessagesSquare} title="No conversation yet" />}
          {!isNew && (error ? <Note tone="bad">{messageOf(error)}</Note> : !page && <Waiting />)}
          {children}
        </div>
      </section>
      {isAway && (
        <Button
          look="round latest"
          Icon={ArrowDown}
          label="Go to the end"
          onPress={() => box.current?.scrollTo(0, 0)}
        />
      )}
    </div>
  );
}

export function AgentConversation({ agent }: { agent: Agent }): VNode {
  const isWorking = agent.state === "working";
  return (
    <Transcript reading={useConversation(agent.id, agent, isWorking || agent.state === "settling")}>
      {isWorking && (
        <p class="progress">
          <LoaderCircle class="spin busy" /> {planWords(agent.plan) ?? agent.detail ?? "Working…"}
        </p>
      )}
    </Transcript>
  );
}
