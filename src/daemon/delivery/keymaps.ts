// Each running agent's keys, read from its own settings before Radar presses any.
import { workerOf } from "../../model/agent.ts";
import type { GateFacts } from "../../model/gate.ts";
import type { Keymap } from "../../model/input.ts";
import type { Core } from "../core.ts";
import { homeEnvironment } from "../observe/recipes.ts";
import type { Tracker } from "../observe/tracker.ts";
import { inboxOf } from "./inbox.ts";

const lastRead = new WeakMap<Tracker, Keymap>();

/** Null for a kind whose input box Radar does not know. `text`: the prompt that is to be sent. */
export function readKeymap(core: Core, tracker: Tracker, text = ""): Keymap | null {
  const { kind, record, run } = tracker;
  const { processes } = core.observer;
  const pid = workerOf(run)?.pid;
  if (!kind.input || pid === undefined) return null;
  const keymap = kind.input.keymap({
    pid,
    cwd: record.cwd,
    env: homeEnvironment(record.recipe, processes.environment(pid)),
    args: processes.argv(pid),
  });
  keymap.submit = keymap.submit.filter(({ takes }) => takes?.(text) ?? true);
  // Pi's extension takes a prompt's text, but no command.
  if (inboxOf(core, tracker))
    keymap.submit.unshift({ bytes: null, safe: true, onlyPrompts: kind.input.inbox === "text" });
  lastRead.set(tracker, keymap);
  return keymap;
}

export function gateFacts(tracker: Tracker): GateFacts {
  const { record, reading, kind, server, run } = tracker;
  return {
    record,
    reading,
    takesPrompts: kind.input !== undefined,
    steers: kind.input?.steers,
    inputOff: server.paneAt(run.pane)?.inputOff,
    keymap: lastRead.get(tracker),
  };
}
