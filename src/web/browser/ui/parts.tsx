// The small pieces that every view is made of.
import {
  Circle,
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CircleHelp,
  CircleOff,
  CircleX,
  Clock,
  Hand,
  Info,
  LoaderCircle,
  type LucideIcon,
  TriangleAlert,
  Unplug,
} from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { type Showable, type ShownState, shownState } from "../../../model/state.ts";
import { ageOf } from "../state/clock.ts";
import type { Fact } from "../state/features.ts";
import { isLive } from "../state/link.ts";
import type { Query } from "../state/query.ts";

export type Tone = "good" | "warning" | "bad" | "busy" | "quiet";
export type Children = { children?: ComponentChildren };

/** Each state has a shape of its own, so that none is told by colour alone. */
const LOOKS: Record<ShownState, [LucideIcon, Tone]> = {
  starting: [CircleDashed, "busy"],
  working: [LoaderCircle, "busy"],
  blocked: [Hand, "warning"],
  waiting: [Clock, "busy"],
  settling: [CircleDashed, "busy"],
  done: [CircleCheck, "good"],
  failed: [CircleX, "bad"],
  idle: [Circle, "quiet"],
  lost: [Unplug, "bad"],
  exited: [CircleOff, "quiet"],
  unknown: [CircleHelp, "quiet"],
};

export const toneOf = (agent: Showable): Tone => (LOOKS[shownState(agent)] ?? LOOKS.unknown)[1];

export function Mark({ Icon, tone }: { Icon: LucideIcon; tone: Tone }): VNode {
  return (
    <span class={`mark ${tone}`}>
      <Icon class={Icon === LoaderCircle ? "spin" : ""} />
    </span>
  );
}

export function StateMark({ agent }: { agent: Showable }): VNode {
  const [Icon, tone] = LOOKS[shownState(agent)] ?? LOOKS.unknown;
  return <Mark Icon={Icon} tone={tone} />;
}

export function Age({ at }: { at: string }): VNode {
  return (
    <time class="age" dateTime={at}>
      {ageOf(at)}
    </time>
  );
}

interface ButtonProps extends Children {
  /** While a promise that it gives is pending, the button takes no second tap. */
  onPress(): unknown;
  look?: string;
  Icon?: LucideIcon;
  /** For a button that shows no words. */
  label?: string;
  disabled?: boolean;
}

export function Button({ onPress, look = "", Icon, label, disabled, children }: ButtonProps): VNode {
  const [busy, setBusy] = useState(false);
  const press = (): void => {
    const result = busy || onPress();
    if (!(result instanceof Promise)) return;
    setBusy(true);
    result.finally(() => setBusy(false));
  };
  return (
    <button
      type="button"
      class={`button ${look} ${children ? "" : "icon"}`}
      aria-label={label}
      title={label}
      aria-busy={busy}
      disabled={disabled}
      onClick={press}
    >
      {Icon && (busy ? <LoaderCircle class="spin" /> : <Icon />)}
      {children}
    </button>
  );
}

export function Empty({ Icon, title, children }: { Icon: LucideIcon; title: string } & Children): VNode {
  return (
    <div class="empty">
      <span class="empty-mark">
        <Icon />
      </span>
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Note({ tone = "quiet", children }: { tone?: Tone } & Children): VNode {
  const Icon = tone === "bad" ? CircleAlert : tone === "warning" ? TriangleAlert : tone === "good" ? CircleCheck : Info;
  return (
    <div class={`note ${tone}`}>
      <Icon />
      <div>{children}</div>
    </div>
  );
}

export function Waiting(): VNode {
  if (!isLive.value) return <p class="waiting">This will load when there is a connection.</p>;
  return (
    <p class="waiting late" role="status">
      <LoaderCircle class="spin" /> Loading…
    </p>
  );
}

export function Loaded<T>({
  query,
  children,
}: {
  query: Query<T>;
  children(data: T): ComponentChildren;
}): ComponentChildren {
  if (query.error) return <Note tone="bad">{query.error}</Note>;
  return query.data ? children(query.data) : <Waiting />;
}

/** What a view lacks, a line for each machine. */
export function Missing({ lines }: { lines: readonly string[] }): VNode {
  return (
    <>
      {lines.map((line) => (
        <Note key={line} tone={line.endsWith("…") ? "quiet" : "warning"}>
          {line}
        </Note>
      ))}
    </>
  );
}

export function Facts({ facts }: { facts: Fact[] }): VNode {
  return (
    <dl class="facts">
      {facts
        .filter(([, value]) => value)
        .map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export function Meter({ percent }: { percent: number }): VNode {
  return (
    <span class={`meter ${percent >= 90 ? "bad" : percent >= 70 ? "warning" : "busy"}`} aria-hidden="true">
      <span style={{ width: `${Math.min(100, percent)}%` }} />
    </span>
  );
}

export function Counts({ added, removed }: { added: number | null; removed: number | null }): VNode | null {
  if (added === null) return null;
  return (
    <span class="counts">
      <span class="good">+{added}</span> <span class="bad">−{removed}</span>
    </span>
  );
}

/** Links that choose among the forms of one view. They add nothing for Back to go through. */
export function Tabs({ label, look, tabs }: { label: string; look: string; tabs: [string, string, boolean][] }): VNode {
  return (
    <nav class={look} aria-label={label}>
      {tabs.map(([text, href, current]) => (
        <a key={href} href={href} data-replace aria-current={current ? "page" : undefined}>
          {text}
        </a>
      ))}
    </nav>
  );
}

/** Text that may be wider or longer than its box. The keyboard can scroll it. */
export function Output({ children }: Children): VNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
    <pre class="output" tabIndex={0}>
      {children}
    </pre>
  );
}

interface SwitchProps {
  label: string;
  help?: string;
  checked: boolean;
  disabled?: boolean;
  onChange(checked: boolean): void;
}

export function Switch({ label, help, checked, disabled, onChange }: SwitchProps): VNode {
  return (
    <label class="switch">
      <span class="titles">
        <b>{label}</b>
        {help && <small>{help}</small>}
      </span>
      <input
        type="checkbox"
        checked={checked}
        disabled={disabled}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
    </label>
  );
}
