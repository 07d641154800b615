// An agent's screen as coloured text, at whatever size its pane has, and a few keys.
import { WrapText } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { codeOf, messageOf } from "../../../model/errors.ts";
import type { Peek } from "../../../protocol/screens.ts";
import type { Agent } from "../../../protocol/views.ts";
import { styledLines } from "../../../terminal/sgr.ts";
import type { Line } from "../../../terminal/spans.ts";
import { type Colour, rgbOf, type Style } from "../../../terminal/style.ts";
import { canReach } from "../state/agents.ts";
import { kept } from "../state/kept.ts";
import { call, isLive, isReadOnly } from "../state/link.ts";
import type { Query } from "../state/query.ts";
import { operate } from "../state/receipts.ts";
import { Button, Loaded } from "../ui/parts.tsx";
import { useSettled } from "../ui/settled.ts";

const KEYS = [
  ["esc", "Esc", "Esc"],
  ["tab", "Tab", "Tab"],
  ["shift+tab", "⇧Tab", "Shift+Tab"],
  ["ctrl+c", "^C", "Ctrl+C"],
  ["space", "Space", "Space"],
  ["enter", "Enter", "Enter"],
  ["left", "←", "Left"],
  ["up", "↑", "Up"],
  ["down", "↓", "Down"],
  ["right", "→", "Right"],
] as const;

const cssOf = (colour: Colour): string =>
  typeof colour === "number" && colour < 16 ? `var(--ansi-${colour})` : `rgb(${rgbOf(colour).join()})`;

function styleOf({ fg, bg, bold, dim, italic, underline, inverse }: Style): Record<string, string | undefined> {
  const [ink, ground] = [fg, bg].map((colour) => (colour === undefined ? undefined : cssOf(colour)));
  return {
    color: inverse ? (ground ?? "var(--screen)") : ink,
    background: inverse ? (ink ?? "var(--screen-ink)") : ground,
    fontWeight: bold ? "700" : undefined,
    opacity: dim ? "0.7" : undefined,
    fontStyle: italic ? "italic" : undefined,
    textDecoration: underline ? "underline" : undefined,
  };
}

const textOf = (line: Line): string => line.map(({ text }) => text).join("");

function drawn(text: string, wraps: boolean): VNode[] {
  const lines = styledLines(text);
  const isBlank = lines.map((line) => textOf(line).trim() === "");
  // Wrapped, the screen is read as text, and the gap above an input box only pushes that out of sight.
  const shown = lines.filter((_, at) => !(wraps && isBlank[at] && (isBlank[at + 1] ?? true)));
  return shown.map((line, row) => (
    <div key={row} class={/[─━╌═▀▄]{20}/.test(textOf(line)) ? "rule" : undefined}>
      {line.map((part, at) => (
        <span key={at} style={styleOf(part.style)}>
          {part.text}
        </span>
      ))}
    </div>
  ));
}

/** Each request waits in the daemon until the screen differs, so a still screen costs nothing. */
function useScreen({ id, pid, stale }: Agent): Query<Peek> {
  const [screen, setScreen] = useState<Query<Peek>>({});
  const live = isLive.value;
  useEffect(() => {
    let watching = live;
    const watch = async (): Promise<void> => {
      for (let after: string | undefined; watching; ) {
        if (document.hidden)
          await new Promise((shown) => document.addEventListener("visibilitychange", shown, { once: true }));
        const { peek }: { peek: Peek } = await call("radar.screen.peek", { agent: id, after });
        after = peek.digest;
        if (watching) setScreen({ data: peek });
      }
    };
    watch().catch((error) => watching && codeOf(error) !== "disconnected" && setScreen({ error: messageOf(error) }));
    return () => {
      watching = false;
    };
  }, [id, pid, stale, live]);
  return screen;
}

export function Screen({ agent }: { agent: Agent }): VNode {
  const screen = useScreen(agent);
  const wraps = kept("screen-wraps", true);
  const text = screen.data?.text ?? "";
  const rows = useMemo(() => drawn(text, wraps.value), [text, wraps.value]);
  const dialog = agent.dialog?.id ?? null;
  const disabled = !useSettled(String(dialog)) || !canReach(agent) || !screen.data?.size;
  const press = (key: string, name: string): Promise<unknown> =>
    operate({
      doing: `Pressing ${name}`,
      method: "radar.agent.press",
      params: { agent: agent.id, key, dialog },
      done: () => `Pressed ${name}.`,
    });
  const toggle = (): void => {
    wraps.value = !wraps.value;
  };
  return (
    <div class="terminal">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <section class={`screen ${wraps.value ? "wraps" : ""}`} aria-label="Screen" tabIndex={0}>
        <div>
          <Loaded query={screen}>{() => rows}</Loaded>
        </div>
      </section>
      <div class="keys">
        {!isReadOnly.value &&
          KEYS.map(([key, sign, name]) => (
            <Button key={key} look={`key-${key}`} label={name} disabled={disabled} onPress={() => press(key, name)}>
              {sign}
            </Button>
          ))}
        <Button Icon={WrapText} label={wraps.value ? "Do not wrap lines" : "Wrap lines"} onPress={toggle} />
      </div>
    </div>
  );
}
