// Copies an answer or a code block.
import { copy } from "../../../../dashboard/clipboard.ts";
import { pick } from "../../../../dashboard/overlays/picker.ts";
import { showMessage } from "../../../../dashboard/requests.ts";
import type { Dashboard, Step } from "../../../../dashboard/state.ts";
import { joined, oneLine, plural } from "../../../../model/words.ts";
import type { CodeBlock } from "../../../../terminal/markdown/render.ts";
import { isTool } from "./items.ts";
import type { Sheet } from "./sheet.ts";

/** The item that the cursor is on. While the page follows the end, the last answer. */
function chosen({ view, items, cursor }: Sheet): number {
  const last = view.pinned ? -1 : items.findLastIndex(({ entry }) => entry.role === "assistant");
  return last < 0 ? cursor[0] : last;
}

export function copyText(state: Dashboard, sheet: Sheet): Step {
  const item = sheet.items[chosen(sheet)];
  if (!item) return showMessage(state, "There is nothing to copy.");
  const isResult = isTool(item) && sheet.view.open.has(item.key);
  const { role, text, cut } = (isResult && item.result) || item.entry;
  if (cut) return showMessage(state, 'It is too long to copy. "radar history show --results" prints it.', "warning");
  const names = {
    assistant: "answer",
    user: "prompt",
    tool_call: "call",
    tool_result: "result",
    note: "note",
    error: "error",
  };
  return copy(state, text, `the ${names[role]}`);
}

/** The block under the cursor, or one of the nearest answer that has any. */
export function copyCode(state: Dashboard, sheet: Sheet): Step {
  const copying = (later: Dashboard, { text, language }: CodeBlock): Step =>
    copy(later, text, `the ${language ? `${oneLine(language, 20)} ` : ""}code block`);
  const [index, row] = sheet.cursor;
  const under = sheet.view.pinned && sheet.rows(index)[row]?.code;
  if (under) return copying(state, under);
  for (let at = chosen(sheet); at >= 0; at--) {
    const item = sheet.items[at];
    const blocks = item && !isTool(item) ? [...new Set(sheet.rows(at).flatMap(({ code }) => code ?? []))] : [];
    // One that is not on show is never copied unseen.
    if (blocks[0] && blocks.length === 1 && at === chosen(sheet)) return copying(state, blocks[0]);
    if (blocks.length === 0) continue;
    const choices = blocks.map((block, number) => ({
      label: oneLine(`${number + 1}. ${joined(block.language, block.text.trim().split("\n")[0])}`, 50),
      note: plural(block.text.split("\n").length, "line"),
      choose: (later: Dashboard) => copying(later, block),
    }));
    return [pick(state, { title: "Copy a code block", placeholder: "Type to narrow", choices })];
  }
  return showMessage(state, "There is no code block here or just above.");
}
