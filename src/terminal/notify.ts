import { clip, sanitise } from "./text.ts";

type NotifyMethod = "bell" | "osc9" | "osc777" | "none";

const MAX_BODY_COLUMNS = 200;

/** What to write to a terminal to get its user's attention. */
export function notification(method: NotifyMethod, title: string, body: string): string {
  // A semicolon would start a new field, and after a leading number it would make OSC 9 a different command.
  const [heading, text] = [title, body].map((part) => clip(sanitise(part), MAX_BODY_COLUMNS).replaceAll(";", ","));
  const sequences: Record<NotifyMethod, string> = {
    bell: "\x07",
    osc9: `\x1b]9;${heading}: ${text}\x1b\\`,
    osc777: `\x1b]777;notify;${heading};${text}\x1b\\`,
    none: "",
  };
  return sequences[method];
}
