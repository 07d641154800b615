import { ChevronLeft } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { inbox } from "../state/link.ts";
import { goBack } from "../state/router.ts";
import { Button, type Children } from "./parts.tsx";

interface HeadProps extends Children {
  title: string;
  subtitle?: ComponentChildren;
  /** Where Back leads if the app was opened here. */
  back?: string | undefined;
}

function WindowTitle({ title }: { title: string }): null {
  const count = inbox.value.length;
  useEffect(() => {
    document.title = `${count > 0 ? `(${count}) ` : ""}${title} · Radar`;
  }, [title, count]);
  return null;
}

export function Head({ title, subtitle, back, children }: HeadProps): VNode {
  const heading = useRef<HTMLHeadingElement>(null);
  // A screen reader then says where a link has led.
  useEffect(() => {
    if (!document.activeElement?.matches("input, textarea")) heading.current?.focus({ preventScroll: true });
  }, [title]);
  return (
    <header class={`head ${back ? "inner" : ""}`}>
      <WindowTitle title={title} />
      {back && <Button look="ghost back" Icon={ChevronLeft} label="Back" onPress={() => goBack(back)} />}
      <div class="titles">
        <h1 ref={heading} tabIndex={-1}>
          {title}
        </h1>
        {subtitle && <p>{subtitle}</p>}
      </div>
      {children}
    </header>
  );
}

const scrolled = new Map<string, number>();

/** It is where it was left when Back returns to it. */
export function Scroller({ name, look = "", children }: { name: string; look?: string } & Children): VNode {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => box.current?.scrollTo(0, scrolled.get(name) ?? 0), [name]);
  return (
    <div
      class="scroller"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
      tabIndex={0}
      ref={box}
      onScroll={(event) => scrolled.set(name, event.currentTarget.scrollTop)}
    >
      <div class={`content ${look}`}>{children}</div>
    </div>
  );
}

export function Page({ look = "", children, ...head }: HeadProps & { look?: string }): VNode {
  return (
    <div class={`page ${look}`}>
      <Head {...head} />
      <Scroller name={location.pathname}>{children}</Scroller>
    </div>
  );
}
