// The frame around every view: where to go, whether the connection is up, and the receipts.
import { computed, effect } from "@preact/signals";
import {
  CircleAlert,
  CircleCheck,
  Compass,
  Ellipsis,
  Inbox as InboxIcon,
  LayoutList,
  LoaderCircle,
  Plus,
  Settings,
  TriangleAlert,
  WifiOff,
  X,
} from "lucide-preact";
import { type ComponentChildren, render, type VNode } from "preact";
import { useErrorBoundary, useLayoutEffect } from "preact/hooks";
import { messageOf } from "../../model/errors.ts";
import { ago, startClock } from "./state/clock.ts";
import { features, type WebFeature, type WebPage } from "./state/features.ts";
import { connect, heardAt, inbox, isLive, isReadOnly, session, startLink, status } from "./state/link.ts";
import { startPush } from "./state/push.ts";
import { dismiss, receipts } from "./state/receipts.ts";
import { go, segments, startRouter } from "./state/router.ts";
import { isWide } from "./state/width.ts";
import { lazy } from "./ui/lazy.tsx";
import { Page } from "./ui/page.tsx";
import { Button, Empty, Note } from "./ui/parts.tsx";
import { Fleet } from "./views/fleet.tsx";
import { Inbox } from "./views/inbox.tsx";
import { Pair } from "./views/pair.tsx";

const AgentPage = lazy(async () => (await import("./views/agent.tsx")).AgentPage);
const Launch = lazy(async () => (await import("./views/launch.tsx")).Launch);
const More = lazy(async () => (await import("./views/more.tsx")).More);

const allPages = (): WebPage[] => [
  { path: "", label: "Inbox", Icon: InboxIcon, View: Inbox, primary: true },
  { path: "fleet", label: "Fleet", Icon: LayoutList, View: Fleet, primary: true },
  { path: "launch", label: "New task", Icon: Plus, View: Launch, primary: true },
  ...features.flatMap((feature) => feature.pages ?? []),
  {
    path: "more",
    View: More,
    primary: true,
    ...(isWide.value ? { label: "Settings", Icon: Settings } : { label: "More", Icon: Ellipsis }),
  },
];

const needing = computed(() => inbox.value.length);

function Navigation(): VNode {
  const [first = ""] = segments.value;
  const pages = allPages().filter(
    ({ path, primary }) => (primary || isWide.value) && (path !== "launch" || !isReadOnly.value),
  );
  const isUnderMore = !pages.some(({ path }) => path === first);
  const here = first === "agents" ? "fleet" : isUnderMore && !isWide.value ? "more" : first;
  return (
    <nav class="navigation" aria-label="Main">
      <div class="brand">
        <img src="/icon.svg" alt="" width={28} height={28} />
        <div class="titles">
          <b>Radar</b>
          <p>{session.value?.machine}</p>
        </div>
      </div>
      {pages.map(({ path, label, Icon }) => (
        <a key={path} href={`/${path}`} class={`to-${path}`} aria-current={path === here ? "page" : undefined}>
          <Icon />
          <span>{label}</span>
          {path === "" && needing.value > 0 && <span class="badge">{needing.value}</span>}
        </a>
      ))}
    </nav>
  );
}

function Connection(): VNode {
  return (
    <div role="status">
      {status.value === "offline" && (
        <div class="offline">
          <WifiOff />
          <p>
            <b>Offline.</b> {heardAt.value ? `Last updated ${ago(heardAt.value)}.` : "Radar cannot be reached."}
          </p>
          <Button look="small" onPress={connect}>
            Retry
          </Button>
        </div>
      )}
    </div>
  );
}

const RECEIPT_ICONS = { pending: LoaderCircle, good: CircleCheck, warning: TriangleAlert, bad: CircleAlert };

function Receipts(): VNode {
  return (
    <div class="receipts" role="log" aria-label="Receipts">
      {receipts.value.map(({ id, tone, text }) => {
        const Icon = RECEIPT_ICONS[tone];
        return (
          <div key={id} class="receipt">
            <Icon class={tone === "pending" ? "spin" : tone} />
            <p>{text}</p>
            {(tone === "bad" || tone === "warning") && (
              <Button look="ghost" Icon={X} label="Dismiss receipt" onPress={() => dismiss(id)} />
            )}
          </div>
        );
      })}
    </div>
  );
}

function View(): ComponentChildren {
  const [first = "", id] = segments.value;
  const [error, forget] = useErrorBoundary();
  useLayoutEffect(() => {
    if (error) forget();
    if (first === "pair") go("/", { replace: true });
  }, [first, id]);
  const Shown = first === "agents" ? AgentPage : allPages().find(({ path }) => path === first)?.View;
  if (Shown && !error) return <Shown id={id} />;
  return (
    <Page title={error ? "Something went wrong" : "Not found"} back="/">
      {error ? <Note tone="bad">{messageOf(error)}</Note> : <Empty Icon={Compass} title="There is no such page" />}
    </Page>
  );
}

function App(): VNode | null {
  if (status.value === "unpaired") return <Pair />;
  if (status.value === "starting" && !session.value) return null;
  return (
    <div class={`app ${segments.value[0] === "agents" ? "within" : ""}`}>
      <Navigation />
      <main class={isLive.value ? "" : "disconnected"}>
        <Connection />
        <View />
        <Receipts />
      </main>
    </div>
  );
}

export function startApp(all: WebFeature[]): void {
  features.push(...all);
  startRouter();
  startClock();
  startLink();
  startPush();
  effect(() => void navigator.setAppBadge?.(needing.value).catch(() => {}));
  render(<App />, document.body.appendChild(document.createElement("div")));
}
