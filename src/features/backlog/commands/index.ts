import { resolve } from "node:path";
import { DRIVEN } from "../../../agents/summary.ts";
import { callerVariables } from "../../../client/caller.ts";
import {
  argument,
  type CommandResult,
  type CommandSet,
  type Context,
  command,
  flag,
  option,
  optionalArgument,
  REQUEST_ID,
  repeated,
  usageError,
} from "../../../commands/command.ts";
import { readUserText } from "../../../commands/user-text.ts";
import { RadarError } from "../../../model/errors.ts";
import { listing, plural } from "../../../model/words.ts";
import { sanitise } from "../../../terminal/text.ts";
import { MAX_ITEMS } from "../model/types.ts";
import type { Item } from "../protocol.ts";
import { backlogLine, board, itemLine, itemSheet, statsTable } from "./format.ts";

const MAX_FILE_BYTES = 2 << 20;
const ITEM = argument("NAME", "an item's name");
const CWD = option("DIR", "a folder of the repository (default: this one)");
const AGENT = { ...option("KIND", "the kind of agent for it (default: the project's)"), completions: DRIVEN };
const ONCE = { requestId: REQUEST_ID };

/** This folder means nothing on another machine. */
const where = ({ daemon }: Context, cwd: string | undefined): string | undefined =>
  isElsewhere(daemon) ? cwd : resolve(cwd ?? "");
const isElsewhere = (daemon: Context["daemon"]): boolean => !!daemon.host && daemon.host !== "local";

const wordsIn = (text: string): Promise<string> | string => (text === "-" ? readUserText(text, MAX_FILE_BYTES) : text);
/** No name has a comma. */
const namesIn = (after: string[] | undefined): string[] | undefined =>
  after?.flatMap((names) => names.split(",").map((name) => name.trim())).filter(Boolean);

function changed(
  { note }: Context,
  { item, notes }: { item: Item; notes: string[] },
  text = itemLine(item),
): CommandResult {
  for (const message of notes) note(message);
  return { json: { item }, text };
}

const add = command({
  name: "backlog add",
  summary: "Queue a task, to be run until the project's checks pass",
  example: "'Accept leap days' --name dates --after parser",
  access: "act",
  input: {
    text: optionalArgument("TEXT", "the task; - is standard input"),
    name: option("NAME", "its name (default: from its first words)"),
    after: repeated("NAME", "start only once this item has landed"),
    agent: AGENT,
    issue: option("N", "take the task from this issue, through gh"),
    cwd: CWD,
    ...ONCE,
  },
  async run({ text, name, after, agent, issue: number, cwd, requestId }, context) {
    if (text === undefined && number === undefined) throw usageError("Give the task as TEXT, or --issue N.");
    const read =
      number === undefined ? undefined : await (await import("./issue.ts")).readIssue(number, resolve(cwd ?? ""));
    if (read?.isClosed) context.note(`Issue #${read.number} is closed.`);
    const words = [read?.text, text === undefined ? undefined : await wordsIn(text)].filter(
      (part) => part !== undefined,
    );
    const issue = read && { number: read.number, url: read.url };
    const params = { cwd: where(context, cwd), text: words.join("\n\n"), name, after: namesIn(after), agent, issue };
    return changed(context, await context.daemon.call("radar.backlog.add", params, requestId));
  },
});

const importList = command({
  name: "backlog import",
  summary: "Queue each open entry of a Markdown list",
  example: "TODO.md",
  access: "act",
  input: { file: argument("FILE", "the list; - is standard input"), agent: AGENT, cwd: CWD, ...ONCE },
  async run({ file, agent, cwd, requestId }, context) {
    const {
      items: listed,
      done,
      prose,
    } = (await import("../model/list.ts")).readList(await readUserText(file, MAX_FILE_BYTES));
    if (listed.length + done.length === 0)
      throw new RadarError(
        "bad_list",
        `${file} has no list. Begin each task with "- ", "* " or a number and a full stop.`,
      );
    if (listed.length > MAX_ITEMS)
      throw new RadarError(
        "too_many_items",
        `${file} has ${listed.length} items, and a backlog holds ${MAX_ITEMS}. Nothing was added.`,
      );
    const params = { cwd: where(context, cwd), items: listed.map((item) => ({ ...item, agent })) };
    const { items, skipped, notes } = await context.daemon.call("radar.backlog.import", params, requestId);
    const lines = (numbers: number[]): string =>
      `${numbers.length === 1 ? "line" : "lines"} ${listing(numbers.map(String))}`;
    if (done.length > 0) context.note(`Left out as done: ${lines(done)}.`);
    if (prose.length > 0) context.note(`Skipped, as not part of any item: ${lines(prose)}.`);
    if (skipped.length > 0) context.note(`In the backlog already: ${listing(skipped)}.`);
    for (const message of notes) context.note(message);
    const names = items.length > 0 ? `: ${listing(items.map(({ name }) => name))}` : "";
    return { json: { items, skipped }, text: sanitise(`Queued ${plural(items.length, "item")}${names}.`) };
  },
});

const list = command({
  name: "backlog list",
  aliases: ["backlog ls"],
  summary: "List the items in order, each with what it waits for",
  access: "read",
  input: { all: flag("include every repository"), cwd: CWD },
  async run({ all, cwd }, context) {
    const json = await context.daemon.call("radar.backlog.list", { cwd: all ? undefined : where(context, cwd) });
    return { json, text: board(json) };
  },
});

const get = command({
  name: "backlog get",
  summary: "Show an item, and what has happened to it",
  example: "dates",
  access: "read",
  input: { item: ITEM },
  async run({ item }, { daemon }) {
    const json = await daemon.call("radar.backlog.get", { name: item });
    return { json, text: itemSheet(json.item) };
  },
});

const edit = command({
  name: "backlog edit",
  summary: "Change an item that is queued, failed or cancelled",
  example: "dates 'Accept leap days and leap seconds'",
  access: "act",
  input: {
    item: ITEM,
    text: optionalArgument("TEXT", "its new task; - is standard input"),
    after: repeated("NAME", 'the items that it waits for, in place of the old; "" for none'),
    agent: { ...AGENT, summary: 'the kind of agent for it; "" for the project\'s' },
    ...ONCE,
  },
  async run({ item, text, after, agent, requestId }, context) {
    if ([text, after, agent].every((given) => given === undefined)) throw usageError("Give TEXT, --after or --agent.");
    const params = {
      name: item,
      text: text && (await wordsIn(text)),
      after: namesIn(after),
      agent: agent === "" ? null : agent,
    };
    return changed(context, await context.daemon.call("radar.backlog.edit", params, requestId));
  },
});

const PLACES: Record<string, number> = { top: 1, first: 1, bottom: 2 ** 31, last: 2 ** 31 };

const move = command({
  name: "backlog move",
  summary: "Move a queued item, so that it starts sooner or later",
  example: "dates top",
  access: "act",
  input: {
    item: ITEM,
    position: optionalArgument("POSITION", "top, bottom, or its place among the queued items, from 1"),
    before: option("NAME", "put it just before this item"),
    behind: option("NAME", "put it just behind this item"),
    ...ONCE,
  },
  async run({ item, position, before, behind, requestId }, context) {
    const to =
      position === undefined
        ? undefined
        : /^[1-9]\d{0,8}$/.test(position)
          ? Number(position)
          : Number(PLACES[position]);
    if (Number.isNaN(to)) throw usageError("POSITION is top, bottom, or a number from 1.");
    const result = await context.daemon.call("radar.backlog.move", { name: item, to, before, behind }, requestId);
    return changed(context, result, sanitise(`Moved ${result.item.name}.`));
  },
});

const remove = command({
  name: "backlog remove",
  aliases: ["backlog rm"],
  summary: "Delete an item, and stop its agent; a worktree that holds work is kept",
  example: "dates",
  access: "destroy",
  input: { item: ITEM, ...ONCE },
  confirm: ({ item }) => `Remove ${item} from the backlog?`,
  async run({ item, requestId }, context) {
    const result = await context.daemon.call("radar.backlog.remove", { name: item }, requestId);
    return changed(context, result, sanitise(`Removed ${result.item.name}.`));
  },
});

const retry = command({
  name: "backlog retry",
  summary: "Queue a failed or cancelled item again, for a fresh worktree",
  example: "dates",
  access: "act",
  input: { item: ITEM, ...ONCE },
  run: async ({ item, requestId }, context) =>
    changed(context, await context.daemon.call("radar.backlog.retry", { name: item }, requestId)),
});

const reject = command({
  name: "backlog reject",
  summary: "Cancel an item, and stop its agent; a worktree that holds work is kept",
  example: "dates --reason 'Wrong approach'",
  access: "act",
  input: { item: ITEM, reason: option("TEXT", "why, for the record"), ...ONCE },
  run: async ({ item, reason, requestId }, context) =>
    changed(context, await context.daemon.call("radar.backlog.reject", { name: item, reason }, requestId)),
});

const comment = command({
  name: "backlog comment",
  summary: "Send an item that is in review, or has failed, back to its agent with comments",
  example: "dates 'Cover 1900 too'",
  access: "act",
  input: { item: ITEM, text: argument("TEXT", "what its agent is to change; - is standard input"), ...ONCE },
  run: async ({ item, text, requestId }, context) =>
    changed(
      context,
      await context.daemon.call("radar.backlog.comment", { name: item, text: await wordsIn(text) }, requestId),
    ),
});

const start = command({
  name: "backlog start",
  summary: "Work through the items, for the branch that is checked out, until paused",
  example: "--land",
  access: "act",
  input: { land: flag("land what passes without review, except items that always need one"), cwd: CWD, ...ONCE },
  async run({ land, cwd, requestId }, context) {
    const params = { cwd: where(context, cwd), land, env: isElsewhere(context.daemon) ? undefined : callerVariables() };
    const { backlog, notes } = await context.daemon.call("radar.backlog.start", params, requestId);
    for (const message of notes) context.note(message);
    return { json: { backlog }, text: backlogLine(backlog) };
  },
});

const pause = command({
  name: "backlog pause",
  summary: "Stop starting and landing items; running ones continue",
  access: "act",
  input: { cwd: CWD, ...ONCE },
  async run({ cwd, requestId }, context) {
    const { backlog } = await context.daemon.call("radar.backlog.pause", { cwd: where(context, cwd) }, requestId);
    return { json: { backlog }, text: backlogLine(backlog) };
  },
});

const stats = command({
  name: "backlog stats",
  summary: "Compare kinds and models: pass rate, and rounds, time and cost for each landed change",
  access: "read",
  input: { cwd: CWD },
  async run({ cwd }, context) {
    const json = await context.daemon.call("radar.backlog.stats", { cwd: where(context, cwd) });
    return { json, text: statsTable(json.stats) };
  },
});

export const BACKLOG: CommandSet = {
  commands: [add, importList, list, get, edit, move, remove, retry, reject, comment, start, pause, stats],
  groups: { backlog: "Queue tasks, and review or land those that pass" },
};
