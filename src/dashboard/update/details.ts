// Keys while the details have the keyboard. Only a page that says so acts.

import type { Binding } from "../../config/keys/binding.ts";
import { actionFor } from "../../config/keys/keymap.ts";
import { act, actionAnywhere, worksAnywhere } from "../act.ts";
import { actOn } from "../act-on.ts";
import { turnPage } from "../actions/browse.ts";
import { ignoreKeysIfRefused } from "../attach.ts";
import { currentPage } from "../current-page.ts";
import { moved } from "../overlays/kind.ts";
import { contentArea, pageLines, revealLine, scrollPage, toggleBlock } from "../pages/geometry.ts";
import { type Dashboard, type Step, selectedNode, withDetails } from "../state.ts";

/** The tree's keys that only change what is shown. */
const STILL_BOUND =
  /^(filter|pane_view|order|finished|tasks|details|next_page|previous_page|clear_outcomes|reconnect|palette|help|quit)$/;

function onBlocks(state: Dashboard, action: "next_block" | "toggle_block"): Dashboard {
  const width = contentArea(state)?.width ?? 0;
  const before = pageLines(state, width);
  const blocks = before.flatMap(({ block }) => block ?? []);
  const at = blocks.indexOf(state.details.block ?? "");
  const block = blocks[action === "next_block" ? (at + 1) % blocks.length : Math.max(0, at)];
  if (block === undefined) return state;
  if (action === "next_block") return revealLine(withDetails(state, { block }), (line) => line.block === block);
  // As much of what opens as fits, with its marker still on show.
  const grown = toggleBlock(state, block);
  const added = pageLines(grown, width).length - before.length;
  return scrollPage(grown, (offset, lines, rows) => {
    const marker = lines.findIndex((line) => line.block === block);
    return Math.min(marker, Math.max(offset, marker + Math.max(0, added) - rows + 1));
  });
}

export function onDetailsKey(state: Dashboard, key: string): Step {
  const { keymap } = state;
  const [node, page] = [selectedNode(state), currentPage(state)];
  const action = actionFor(keymap.details, key);
  const own = (page?.keys && actionFor(keymap[page.keys] as readonly Binding[], key)) ?? action;
  const [taken, ...effects] = (node && own && page?.onAction?.(state, node, own)) || [];
  if (taken) return [revealLine(taken, ({ cursor }) => cursor), ...effects];
  const acting = page?.acts && (own ? worksAnywhere(state, own) : actionAnywhere(state, key));
  if (acting && node) return ignoreKeysIfRefused(state, acting, actOn(state, node.id, acting));
  switch (action) {
    case undefined: {
      const other = actionFor(keymap.tree, key);
      return other && STILL_BOUND.test(other) ? act(state, other) : [state];
    }
    case "back":
      return [{ ...state, focus: "tree" }];
    case "next_page":
    case "previous_page":
      return [turnPage(state, action === "next_page" ? 1 : -1)];
    case "next_block":
    case "toggle_block":
      return [onBlocks(state, action)];
    default:
      return [scrollPage(state, (offset, lines, rows) => moved(action, offset, rows, lines.length) ?? offset)];
  }
}
