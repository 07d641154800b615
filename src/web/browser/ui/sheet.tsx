// A panel over the page: from the bottom on a phone, in the middle on a wide screen.
import { X } from "lucide-preact";
import type { VNode } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { canAct } from "../state/link.ts";
import { Button, type Children } from "./parts.tsx";
import { useSettled } from "./settled.ts";

interface SheetProps extends Children {
  title: string;
  onClose(): void;
}

export function Sheet({ title, onClose, children }: SheetProps): VNode {
  const [box, id] = [useRef<HTMLDialogElement>(null), useId()];
  useLayoutEffect(() => {
    const [dialog, opener] = [box.current, document.activeElement as HTMLElement | null];
    dialog?.showModal();
    return () => {
      dialog?.close();
      opener?.focus({ preventScroll: true });
    };
  }, []);
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: Esc closes it too
    <dialog
      class="sheet"
      ref={box}
      aria-labelledby={id}
      onCancel={onClose}
      onClick={({ target }) => target === box.current && onClose()}
    >
      <div class="sheet-body">
        <div class="sheet-head">
          <h2 id={id}>{title}</h2>
          <Button look="ghost" Icon={X} label="Close" onPress={onClose} />
        </div>
        {children}
      </div>
    </dialog>
  );
}

interface ConfirmProps extends SheetProps {
  verb: string;
  look?: string;
  disabled?: boolean;
  onConfirm(): unknown;
}

export function Confirm({ verb, look = "primary", disabled, onConfirm, children, ...sheet }: ConfirmProps): VNode {
  // Its button may open under the thumb that has just tapped.
  const isSettled = useSettled(sheet.title);
  const confirm = (): void => {
    sheet.onClose();
    onConfirm();
  };
  return (
    <Sheet {...sheet}>
      {children}
      <div class="buttons even">
        <Button onPress={sheet.onClose}>Cancel</Button>
        <Button look={look} disabled={!isSettled || (disabled ?? !canAct.value)} onPress={confirm}>
          {verb}
        </Button>
      </div>
    </Sheet>
  );
}
