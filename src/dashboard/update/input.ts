// Gives each input to whatever has the keyboard, or lies under the pointer.

import type { Binding } from "../../config/keys/binding.ts";
import type { ActionIn, KeyContext } from "../../config/keys/defaults.ts";
import { actionFor } from "../../config/keys/keymap.ts";
import { edit } from "../../terminal/field.ts";
import { contains } from "../../terminal/frame.ts";
import type { Input, Mouse } from "../../terminal/input.ts";
import { act, actionAnywhere } from "../act.ts";
import { quit } from "../actions/quit.ts";
import { dropStrayInput, ignoreKeysIfRefused, withoutStalledView } from "../attach.ts";
import { currentPage } from "../current-page.ts";
import type { Dashboard, Step } from "../state.ts";
import { bestMatch, withoutFilter, withRows, withTree } from "../tree/rows.ts";
import { select } from "../tree/selection.ts";
import { draw } from "../view/draw.ts";
import { onDetailsKey } from "./details.ts";

function onMouse(state: Dashboard, mouse: Mouse): Step {
  const { action, button } = mouse;
  if (!action.startsWith("wheel") && button !== "left") return [state];
  const all = draw(state, state.now).mouseAreas;
  if (action === "release" || action === "move")
    return all.findLast(({ drag }) => drag)?.drag?.(state, mouse) ?? [state];
  const mouseAreas = all.filter(({ area }) => contains(area, mouse));
  const pressed = mouseAreas.findLast(({ click, drag }) => click ?? drag);
  if (action === "press") return pressed?.click?.(state) ?? pressed?.drag?.(state, mouse) ?? [state];
  return mouseAreas.findLast(({ wheel }) => wheel)?.wheel?.(state, action === "wheel-down" ? 1 : -1) ?? [state];
}

function onFilterInput(state: Dashboard, input: Input): Step {
  const action = input.type === "key" && actionFor(state.keymap.filter, input.name);
  if (action === "keep") return [{ ...state, focus: "tree" }];
  if (action === "clear") return [withoutFilter(state)];
  if (action) return act(state, action);
  const narrowed = withRows(withTree(state, { filter: edit(state.tree.filter, input) }));
  return [select(narrowed, bestMatch(narrowed))];
}

export function onInput(before: Dashboard, input: Input): Step {
  const current = withoutStalledView(before);
  const { keymap, overlays, focus, options } = current;
  const key = input.type === "key" ? input.name : "";
  const global = actionFor(keymap.global, key);
  const top = overlays.at(-1);
  if (global) return global === "quit" ? quit(current) : [current, { type: global }];
  const ignoring = dropStrayInput(current, input);
  if (ignoring) return [ignoring];
  if (input.type === "mouse") return onMouse(current, input);

  const state = current.viewing
    ? current
    : { ...current, message: null, clearedMessage: current.message, visited: null };
  // The note of a lost connection names this key, whatever it lies over.
  const typesNothing = input.type === "key" && input.text === "";
  if (state.source.status === "stale" && typesNothing && actionFor(keymap.tree, key) === "reconnect")
    return act(state, "reconnect");
  if (top) {
    const { kind, data } = top;
    const action = actionFor(keymap[kind.keys] as readonly Binding<ActionIn<KeyContext>>[], key);
    return (
      kind.intercept?.(state, data, input) ??
      (action
        ? ignoreKeysIfRefused(state, action, kind.onAction(state, data, action))
        : kind.onInput?.(state, data, input)) ?? [state]
    );
  }
  if (focus === "filter") return onFilterInput(state, input);
  if (focus === "details") return currentPage(state)?.intercept?.(state, input) ?? onDetailsKey(state, key);
  const action = options.popup
    ? (actionFor(keymap.switcher, key) ?? actionAnywhere(state, key))
    : actionFor(keymap.tree, key);
  return action ? ignoreKeysIfRefused(state, action, act(state, action)) : [state];
}
