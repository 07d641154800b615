// The whole of what a dialog asks. The screen says which dialog is up; the agent's own record of the tool call has the
// parts that the screen leaves out.
import type { Choice, DialogReading, ScreenReading } from "./types.ts";

/** A tool call that has not ended. */
export interface ToolCall {
  tool: string;
  /** Set for a shell. */
  command: string | null;
  /** Its other arguments. */
  input: Record<string, unknown>;
  /** The agent said that it is asking about this one. */
  asked?: boolean;
}

const MAX_SUMMARY_CHARS = 240;
const MAX_TEXT_CHARS = 32_768;
// A terminal would act on these, or draw nothing for them.
const INVISIBLE = /[^\P{Cc}\n\t]|[\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff]/gu;
// What a dialog draws before a command's first line.
const LEAD = /^ *(?:\$|\? +Shell) +/;

const squashed = (text: string): string => text.replace(/\s+/g, "");

function visible(text: string): string {
  return text.replace(INVISIBLE, (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** One line, with `⏎` for each line break and `…` at the end if there is more. */
export function summaryOf(text: string, cut = false): string {
  const lines = visible(text).split("\n");
  const line = lines
    .map((row) => row.replace(/\s+/g, " ").trim())
    .filter(Boolean)
    .join(" ⏎ ");
  if (line.length > MAX_SUMMARY_CHARS - 2)
    return `${[...line.slice(0, 2 * MAX_SUMMARY_CHARS)].slice(0, MAX_SUMMARY_CHARS - 2).join("")}…`;
  return cut ? `${line} …` : line;
}

const valueText = (value: unknown): string => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));

/** `wants to run: npm test`, or `wants to use TOOL: name: value, …`. */
export function callSummary({ tool, command, input }: ToolCall): string {
  if (command !== null) return summaryOf(`wants to run: ${command}`);
  const args = Object.entries(input).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
  return summaryOf(`wants to use ${tool}${args.length > 0 ? `: ${args.join(", ")}` : ""}`);
}

function candidates({ subject, text, cut }: DialogReading, calls: readonly ToolCall[]): ToolCall[] {
  const shown = squashed(subject?.shown ?? "");
  if (subject?.type === "command") {
    return calls.filter(({ command, input }) => {
      if (command === null) return false;
      // With no frames, the description runs into the command. A short command is its own description.
      const whole = squashed(command);
      // Where a description follows, the last row of a command can pass for that.
      const isLastRow = (row: string): boolean => shown + squashed(row) === whole;
      if (shown !== "" && whole.startsWith(shown) && text.split("\n").some(isLastRow)) return true;
      const leads = ["", squashed(String(input.description ?? "")), whole].filter((lead) => shown.startsWith(lead));
      const parts = leads.map((lead) => shown.slice(lead.length));
      return parts.some((part) => part === whole || (cut && (part !== "" || shown === "") && whole.includes(part)));
    });
  }
  if (subject?.type === "file") {
    const name = shown.split("/").at(-1) ?? "";
    return cut ? calls.filter(({ command, input }) => squashed(JSON.stringify([command, input])).includes(name)) : [];
  }
  const words = squashed(text).toLowerCase();
  const named = calls.filter(({ tool, command }) => {
    const parts = tool.toLowerCase().split(/[\W_]+/);
    return command === null && parts.length > 1 && parts.every((part) => part === "mcp" || words.includes(part));
  });
  if (named.length > 0) return named;
  // The heading of a tall dialog can scroll away, and leave the end of its command.
  const ending = calls.filter(({ command }) => cut && words !== "" && squashed(command ?? "").endsWith(squashed(text)));
  if (ending.length > 0) return ending;
  // With nothing to tell it by, it must be the only call there is.
  return (cut || subject) && calls.some(({ asked }) => asked) ? [...calls] : [];
}

const keyOf = ({ tool, command, input }: ToolCall): string => JSON.stringify([tool, command, input]);

/** Never a guess between two. */
function callBehind(dialog: DialogReading, calls: readonly ToolCall[]): ToolCall | undefined {
  const found = candidates(dialog, calls);
  return new Set(found.map(keyOf)).size === 1 ? found[0] : undefined;
}

/** The dialog's text, with the call in place of as much of it as was drawn. */
function textWith({ text }: DialogReading, { tool, command, input }: ToolCall): string {
  const args = Object.entries(input)
    .map(([name, value]) => [name, valueText(value)] as const)
    .filter(([, value]) => command === null || !squashed(text).includes(squashed(value)))
    .map(([name, value]) => `${name}:${value.includes("\n") ? "\n" : " "}${value.trimEnd()}`);
  const request = [command ?? tool, ...(command !== null && args.length > 0 ? [""] : []), ...args].join("\n");
  const said = squashed(request).replaceAll('"', "");
  const rows = text.split("\n");
  const repeats = rows.map((row) => row !== "" && said.includes(squashed(row.replace(LEAD, "")).replaceAll('"', "")));
  const at = repeats.includes(true) ? repeats.indexOf(true) : rows.length;
  const others = (from: number, to: number): string =>
    rows
      .slice(from, to)
      .filter((_, index) => !repeats[from + index])
      .join("\n")
      .replace(/\n{3,}/g, "\n\n")
      .trim();
  return [others(0, at), request, others(at, rows.length)].filter(Boolean).join("\n\n");
}

interface Question {
  question?: unknown;
  options?: { label?: unknown }[];
}

/** A list that scrolls, with the options that are out of sight. */
function allOptions({ text, choices }: DialogReading, calls: readonly ToolCall[]): Choice[] {
  const asked = calls
    .flatMap(({ input }) => (Array.isArray(input.questions) ? (input.questions as (Question | null)[]) : []))
    .filter((one) => typeof one?.question === "string" && squashed(text).includes(squashed(one.question)));
  const options = asked.length === 1 && Array.isArray(asked[0]?.options) ? asked[0].options : [];
  const unseen = options
    .map((option, index): Choice => ({ label: summaryOf(String(option?.label)), number: index + 1, selected: false }))
    .filter(({ number }) => !choices.some((choice) => choice.number === number));
  return [...choices, ...unseen].sort((a, b) => (a.number ?? 0) - (b.number ?? 0));
}

/** A reading, with what its dialog leaves out taken from the call that it is about. */
export function withRequest(reading: ScreenReading, open: readonly { call: ToolCall }[]): ScreenReading {
  const { dialog, reason } = reading;
  if (!dialog || open.length === 0) return reading;
  const calls = open.map(({ call }) => call);
  if (reason === "question" && dialog.scrolls && dialog.choices[0]?.number)
    return { ...reading, dialog: { ...dialog, choices: allOptions(dialog, calls) } };
  const call = reason === "permission" ? callBehind(dialog, calls) : undefined;
  if (!call) return reading;
  const text = visible(textWith(dialog, call));
  const heading = dialog.subject || call.command !== null ? "" : `${dialog.text.split("\n", 1)[0]?.trim()} · `;
  return {
    ...reading,
    detail: dialog.subject?.type === "file" ? reading.detail : summaryOf(heading + callSummary(call)),
    dialog: {
      ...dialog,
      text: text.slice(0, MAX_TEXT_CHARS),
      cut: text.length > MAX_TEXT_CHARS,
      call: keyOf(call),
    },
  };
}
