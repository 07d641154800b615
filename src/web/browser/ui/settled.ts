import { useEffect, useState } from "preact/hooks";

/** A tap this soon after something has appeared or moved was meant for what was there before. */
const READING_MS = 600;

/** Whether `shown` has been on show, unchanged, for long enough to have been seen. */
export function useSettled(shown: string): boolean {
  const [settled, setSettled] = useState<string | null>(null);
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const begin = (): void => {
      clearTimeout(timer);
      setSettled(null);
      if (!document.hidden) timer = setTimeout(setSettled, READING_MS, shown);
    };
    begin();
    document.addEventListener("visibilitychange", begin);
    return () => {
      clearTimeout(timer);
      document.removeEventListener("visibilitychange", begin);
    };
  }, [shown]);
  return settled === shown;
}
