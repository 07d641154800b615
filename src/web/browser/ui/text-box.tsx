import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

interface TextBoxProps {
  label: string;
  value: string;
  placeholder?: string;
  rows?: number;
  focused?: boolean;
  onChange(value: string): void;
  /** On Ctrl+Enter or ⌘+Enter. Enter alone is a new line. */
  onSubmit?(): void;
  onPaste?(event: ClipboardEvent): void;
}

/** It grows with its text. */
export function TextBox({ label, value, placeholder, rows = 1, focused, ...on }: TextBoxProps): VNode {
  const box = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    if (!box.current) return;
    box.current.style.height = "";
    if (value) box.current.style.height = `${box.current.scrollHeight + 2}px`;
  }, [value]);
  useLayoutEffect(() => {
    if (focused) box.current?.focus();
  }, [focused]);
  return (
    <textarea
      ref={box}
      aria-label={label}
      placeholder={placeholder ?? label}
      rows={rows}
      value={value}
      onInput={(event) => on.onChange(event.currentTarget.value)}
      onPaste={on.onPaste}
      onKeyDown={({ key, ctrlKey, metaKey }) => key === "Enter" && (ctrlKey || metaKey) && on.onSubmit?.()}
    />
  );
}
