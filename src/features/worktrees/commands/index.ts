import { homedir } from "node:os";
import { resolve } from "node:path";
import { callerVariables } from "../../../client/caller.ts";
import {
  argument,
  type CommandSet,
  command,
  flag,
  option,
  optionalArgument,
  REQUEST_ID,
  request,
  rest,
  usageError,
} from "../../../commands/command.ts";
import { plainLines, table } from "../../../commands/format/agent.ts";
import { COLOR, diffText, fileTable, painter } from "../../../commands/format/diff.ts";
import { deliveryFailed, deliveryText } from "../../../commands/prompting.ts";
import { countWords, diffSummary } from "../../../model/diff.ts";
import { plural, withTilde } from "../../../model/words.ts";
import { sanitise } from "../../../terminal/text.ts";
import type { ReviewComment } from "../model/types.ts";
import { finishStory, finishWords, mergeWords, trialWords, warningTexts } from "../model/words.ts";
import type { Worktree } from "../protocol.ts";
import { pullRequest } from "./pull-request.ts";

const NAME = argument("NAME", "an agent, or a worktree as the list names it");

function worktreeTable(worktrees: readonly Worktree[]): string {
  if (worktrees.length === 0) return 'No worktrees. Make one with "radar launch KIND --worktree".';
  const rows = table([
    ["NAME", "BRANCH", "BASE", "CHANGES", "UNCOMMITTED", "PATH"],
    ...worktrees.map((one) => [
      one.name,
      one.branch ?? "detached",
      one.base,
      countWords(one) || null,
      one.uncommitted,
      withTilde(one.path, homedir()),
    ]),
  ]);
  const warnings = worktrees.flatMap((one) =>
    [...warningTexts(one, 5), ...(one.problem ? [one.problem] : [])].map((text) => sanitise(`${one.name}: ${text}`)),
  );
  return [rows, ...(warnings.length > 0 ? ["", ...warnings] : [])].join("\n");
}

const list = command({
  name: "worktree list",
  summary: "List Radar's worktrees, with their changes and collisions",
  access: "read",
  input: {},
  run: request("radar.worktree.list", ({ worktrees }) => worktreeTable(worktrees)),
});

const diff = command({
  name: "worktree diff",
  summary: "Show an agent's changes against its base, uncommitted and untracked ones included",
  example: "fix-login --stat",
  access: "read",
  input: { worktree: NAME, stat: flag("only list the files"), color: COLOR },
  async run({ worktree: name, stat, color }, { daemon }) {
    const json = await daemon.call("radar.worktree.diff", { name });
    const body = stat ? fileTable(json.diff.files) : diffText(json.diff, painter(color));
    return { json, text: [body, sanitise(diffSummary(json.diff))].filter(Boolean).join("\n") };
  },
});

function parseComment(given: string): ReviewComment {
  const [, path, line, text] = /^(.+?)(?::([1-9]\d{0,8})(?=:))?:\s*(\S.*)$/s.exec(given) ?? [];
  if (!path || !text)
    throw usageError(
      `Write each comment as "PATH:LINE: TEXT" or "PATH: TEXT", not ${JSON.stringify(given.slice(0, 80))}.`,
    );
  return { path, line: line === undefined ? undefined : Number(line), text };
}

const comment = command({
  name: "worktree comment",
  summary: "Send comments on an agent's changes to it, as one prompt",
  example: "fix-login 'src/login.ts:12: check for null here'",
  access: "act",
  input: { worktree: NAME, comments: rest("COMMENT", '"PATH:LINE: TEXT", or "PATH: TEXT"'), requestId: REQUEST_ID },
  async run({ worktree: name, comments, requestId }, { daemon }) {
    if (comments.length === 0) throw usageError('Give at least one comment, as "PATH:LINE: TEXT".');
    const json = await daemon.call("radar.worktree.review", { name, comments: comments.map(parseComment) }, requestId);
    return { json, text: deliveryText(json.delivery), failed: deliveryFailed(json.delivery) };
  },
});

const MERGING = {
  worktree: NAME,
  into: option("BRANCH", "the branch to merge into (default: the one that it started from)"),
  squash: flag("make it one commit"),
  message: option("TEXT", "the message of each commit that this makes (default: the conversation's title)"),
  noVerify: flag("run none of your git hooks"),
};

const finish = command({
  name: "worktree finish",
  summary: "Merge an agent's work, stop it and delete its worktree, all or nothing",
  example: "fix-login --squash",
  access: "destroy",
  input: { ...MERGING, check: flag("only show what it would do"), requestId: REQUEST_ID },
  confirm: ({ worktree: name, check }) => !check && `Merge the work of ${name}, stop it and delete its worktree?`,
  async run({ worktree: name, into, squash, message, noVerify, check, requestId }, { daemon }) {
    if (check) {
      const json = await daemon.call("radar.worktree.try_finish", { name, into, squash });
      const { refusal } = json.finish;
      const lines = refusal
        ? [refusal.message]
        : [...finishStory(json.finish), `Message: ${message ?? json.finish.message}`];
      return { json, text: lines.map(sanitise).join("\n"), failed: !!refusal };
    }
    const json = await daemon.call(
      "radar.worktree.finish",
      { name, into, squash, message, no_verify: noVerify, env: callerVariables() },
      requestId,
    );
    return { json, text: [finishWords(json.finish), ...json.finish.notes].map(sanitise).join("\n") };
  },
});

const merge = command({
  name: "worktree merge",
  summary: "Merge an agent's work, committed or not, unless it conflicts",
  example: "fix-login --squash",
  access: "act",
  input: {
    ...MERGING,
    check: flag("only show whether it would merge"),
    sendConflicts: flag("merge nothing, and ask the agent to resolve its conflicts"),
    requestId: REQUEST_ID,
  },
  async run({ worktree: name, into, squash, message, noVerify, check, sendConflicts, requestId }, { daemon }) {
    if (check && sendConflicts) throw usageError("Give --check or --send-conflicts, not both.");
    if (sendConflicts) {
      const json = await daemon.call("radar.worktree.send_conflicts", { name, into }, requestId);
      return {
        json,
        text: `${sanitise(trialWords(json.merge))}\n${deliveryText(json.delivery)}`,
        failed: deliveryFailed(json.delivery),
      };
    }
    if (check) {
      const json = await daemon.call("radar.worktree.try_merge", { name, into });
      return {
        json,
        text: sanitise(trialWords(json.merge)),
        failed: json.merge.conflicts.length + json.merge.in_the_way.length > 0,
      };
    }
    const json = await daemon.call(
      "radar.worktree.merge",
      { name, into, squash, message, no_verify: noVerify, env: callerVariables() },
      requestId,
    );
    const { uncommitted } = json.merge;
    const committed =
      uncommitted > 0
        ? ` Its ${plural(uncommitted, "uncommitted file")} went into a commit on its own branch first.`
        : "";
    return { json, text: sanitise(mergeWords(json.merge) + committed) };
  },
});

const remove = command({
  name: "worktree remove",
  summary: "Stop an agent and delete its worktree and branch, unless work would be lost",
  example: "fix-login",
  access: "destroy",
  input: {
    worktree: NAME,
    force: flag("give up uncommitted, untracked and unmerged work"),
    keepBranch: flag("keep the branch and its commits"),
    requestId: REQUEST_ID,
  },
  confirm: ({ worktree: name, force }) =>
    `Stop ${name} and delete its worktree${force ? ", with any work that is not merged" : ""}?`,
  async run({ worktree: name, force, keepBranch, requestId }, { daemon }) {
    const json = await daemon.call("radar.worktree.remove", { name, force, keep_branch: keepBranch }, requestId);
    const { losses, notes, branch, branch_deleted } = json.worktree;
    const lines = [
      `Removed the worktree of ${json.worktree.name}${branch_deleted ? `, and its branch ${branch}` : ""}.`,
      ...(losses.length > 0 ? [`Given up: ${losses.join("; ")}.`] : []),
      ...notes,
    ];
    return { json, text: lines.map(sanitise).join("\n") };
  },
});

const trust = command({
  name: "worktree trust",
  summary: "Allow the set-up, checks and teardown in a repository's .radar.toml, as that file now reads",
  access: "act",
  input: {
    directory: optionalArgument("DIR", "a folder of the repository (default: this one)"),
    revoke: flag("take the trust back"),
  },
  async run({ directory, revoke }, { daemon }) {
    const json = await daemon.call("radar.worktree.trust", { cwd: resolve(directory ?? ""), revoke });
    const { file, setup, teardown, checks = [], trusted } = json.project;
    const runs = [
      setup === null ? "It has no set-up command." : `Until it changes, each new worktree runs:\n${setup}`,
      ...(checks.length > 0 ? ["Work lands only if these pass:", ...checks] : []),
      ...(teardown ? ["Each removal runs:", teardown] : []),
    ].join("\n");
    return { json, text: plainLines(trusted ? `Trusted ${file}. ${runs}` : `${file} is not trusted.`) };
  },
});

export const WORKTREES: CommandSet = {
  commands: [list, diff, comment, finish, merge, pullRequest, remove, trust],
  groups: { worktree: "Review, merge and remove the worktrees of agents" },
};
