// What Radar reads of Herdr's replies, as of its protocol 20. Any other field is ignored.
import * as z from "zod/mini";
import { array, nullish, object } from "zod/mini";

const text = z.string();
const maybeText = nullish(text);
const tokens = nullish(z.record(text, z.unknown()));

const pane = object({
  pane_id: text,
  terminal_id: text,
  workspace_id: text,
  tab_id: text,
  cwd: maybeText,
  foreground_cwd: maybeText,
  label: maybeText,
  terminal_title: maybeText,
  agent: maybeText,
  agent_session: nullish(object({ value: text })),
  tokens,
  scroll: nullish(object({ offset_from_bottom: z.number(), viewport_rows: z.int().check(z.gte(0), z.lte(0xffff)) })),
});

const layout = object({
  panes: array(object({ pane_id: text, rect: object({ width: z.number(), height: z.number() }) })),
});

const snapshot = object({
  version: text,
  focused_pane_id: maybeText,
  workspaces: array(
    object({
      workspace_id: text,
      label: text,
      worktree: nullish(object({ checkout_path: text, repo_key: text, is_linked_worktree: z.boolean() })),
    }),
  ),
  tabs: array(object({ tab_id: text, label: text })),
  panes: array(pane),
  agents: array(object({ pane_id: text, agent: maybeText, tokens })),
});

const done = object({});

export const RESULTS = {
  ping: object({ version: text }),
  "session.snapshot": object({ snapshot }),
  "events.subscribe": done,
  "workspace.create": object({ root_pane: pane }),
  "workspace.focus": done,
  "workspace.rename": done,
  "tab.create": object({ root_pane: pane }),
  "tab.rename": done,
  "layout.apply": object({ layout: object({ focused_pane_id: text }) }),
  "pane.get": object({ pane }),
  "pane.layout": object({ layout }),
  "pane.process_info": object({ process_info: object({ shell_pid: nullish(z.int().check(z.gte(0))) }) }),
  "pane.read": object({ read: object({ text }) }),
  "pane.split": object({ pane }),
  "pane.move": object({ move_result: object({ pane }) }),
  "pane.focus": done,
  "pane.close": done,
  "pane.send_text": done,
  "pane.send_input": done,
  "pane.send_keys": done,
};

export const REPLY = object({
  result: z.optional(z.unknown()),
  error: nullish(object({ code: text, message: text })),
});

export type Method = keyof typeof RESULTS;
export type Result<M extends Method> = z.infer<(typeof RESULTS)[M]>;
export type Snapshot = z.infer<typeof snapshot>;
export type HerdrPane = z.infer<typeof pane>;
