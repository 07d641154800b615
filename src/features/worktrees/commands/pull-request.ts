// It runs here and not in the daemon, because a push and gh may both ask the user something.

import { spawn } from "node:child_process";
import { callerVariables } from "../../../client/caller.ts";
import { argument, command, flag, option, rest } from "../../../commands/command.ts";
import { leftOutWords } from "../../../model/diff.ts";
import { RadarError } from "../../../model/errors.ts";
import { listing, plural } from "../../../model/words.ts";
import { Git, withoutRepository } from "../../../system/git/git.ts";
import { Hooks } from "../../../system/git/hooks.ts";
import { baseRepository, pushRemote, remotesOf } from "../../../system/git/remotes.ts";
import { commitOf, FETCH_ONLY, isAncestor } from "../../../system/git/repository.ts";
import type { Env } from "../../../system/paths.ts";
import { findProgram } from "../../../system/programs.ts";
import { sanitise } from "../../../terminal/text.ts";
import { ghArguments, ghFlags } from "./pull-request-plan.ts";

const FETCH_MS = 30_000;

const isAttended = (): boolean => process.stdin.isTTY && process.stdout.isTTY && !process.argv.includes("--json");

/** On a terminal it speaks straight to the user, and `output` is empty. */
function runAttended(
  program: string,
  args: string[],
  cwd: string,
  env: Env = process.env,
): Promise<{ ok: boolean; output: string }> {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, {
      cwd,
      env: withoutRepository(env),
      stdio: isAttended() ? "inherit" : ["ignore", "pipe", "pipe"],
    });
    let output = "";
    for (const stream of [child.stdout, child.stderr])
      stream?.setEncoding("utf8").on("data", (text: string) => {
        output = (output + text).slice(-4000);
      });
    child.on("error", reject).on("close", (status) => resolve({ ok: status === 0, output: output.trim() }));
  });
}

/** A push takes along every commit before `from`, where the diff starts. So the remote's base must have those already. */
async function refuseUnshown(git: Git, from: string, remote: string, base: string, path: string): Promise<void> {
  const tracking = `refs/remotes/${remote}/${base}`;
  // What was last fetched may be old either way. If the remote cannot be reached, it is all there is to go by.
  const fetch = ["fetch", ...FETCH_ONLY, "--", remote, `+refs/heads/${base}:${tracking}`];
  await git.try(fetch, { timeoutMs: FETCH_MS }).catch(() => {});
  const tip = await commitOf(git, tracking);
  const local = await commitOf(git, `refs/heads/${base}`);
  const inLocal = !!local && (await isAncestor(git, from, local));
  // A remote of which nothing is known gets the base's history with any push.
  const isNew = !(await git.text(["for-each-ref", "--count=1", `refs/remotes/${remote}`]));
  const held = tip ?? ((isNew && local) || `--remotes=${remote}`);
  const args = ["log", "--no-show-signature", "--format=%h %s", from, "--not", held, "--"];
  const unshown = (await git.text(args)).split("\n").filter(Boolean);
  if (unshown.length === 0) return;
  const rebase = `run "git rebase --onto ${tip ? `${remote}/${base}` : base} ${from.slice(0, 12)}" in ${path}`;
  const way = `${inLocal ? `Push ${base} first. Or, to` : "To"} leave them out, ${rebase}.`;
  throw new RadarError(
    "unshown_commits",
    `The pull request would also bring ${plural(unshown.length, "commit")} that the diff does not show and ${remote}/${base} lacks (${listing(unshown, 3)}). Nothing was pushed. ${way}`,
  );
}

export const pullRequest = command({
  name: "worktree pr",
  summary: "Push a worktree's branch, and open a pull request with gh",
  example: "fix-login -- --draft",
  access: "act",
  // It asks before it pushes, if a person is there.
  terminal: "preferred",
  input: {
    worktree: argument("NAME", "an agent, or a worktree"),
    args: rest("ARGS", "arguments for gh pr create, after --"),
    remote: option("REMOTE", "where to push (default: remote.pushDefault, the only remote, or origin)"),
    commit: option("MESSAGE", "first commit what is uncommitted"),
    noVerify: flag("run none of your git hooks"),
  },
  async run({ worktree: name, args, commit: message, noVerify, ...input }, { daemon, note }) {
    const { worktree } = await daemon.call("radar.worktree.get", { name });
    const { base } = worktree;
    const git = Git.at(worktree.missing ? worktree.source : worktree.path);
    const remotes = await remotesOf(git);
    const { name: remote, pushes } = await pushRemote(git, remotes, input.remote);
    const { push } = await daemon.call("radar.worktree.prepare_push", {
      name,
      message,
      no_verify: noVerify,
      env: callerVariables(),
    });
    const { branch, from, head, uncommitted } = push;
    const leftOut = uncommitted
      ? `${worktree.name} has ${plural(uncommitted, "uncommitted file")}, which only --commit MESSAGE would include.`
      : "";
    if (base === null || from === head)
      throw new RadarError(
        "nothing_to_push",
        `${branch} has no commits beyond ${base ?? "its base"}. ${leftOut}`.trim(),
      );
    const [first = "", ...inner] = base.split("/");
    const flags = ghFlags(args);
    const target = flags.get("base") || (remotes.some((one) => one.name === first) ? inner.join("/") : base);
    const opened = baseRepository(remotes, flags.get("repo") ?? process.env.GH_REPO);
    await refuseUnshown(git, from, opened.remote ?? remote, target, git.directory);
    for (const words of [leftOut, leftOutWords(push.left_out)]) if (words) note(sanitise(words));

    const hooks = noVerify ? Hooks.none(git) : await Hooks.find(git, worktree.source);
    hooks.checkWhole("pre-push");
    const { args: settings, env } = hooks.git.invocation();
    const ref = `refs/heads/${branch}`;
    if ((await commitOf(git, ref)) !== head)
      throw new RadarError(
        "work_changed",
        `${branch} has moved since it was checked, so nothing was pushed. Try again.`,
      );
    const pushing = [...settings, "push", "--set-upstream", "--", remote, `${ref}:${ref}`];
    const prompting = { ...env, GIT_TERMINAL_PROMPT: process.env.GIT_TERMINAL_PROMPT };
    const pushed = await runAttended("git", pushing, git.directory, prompting);
    if (!pushed.ok)
      throw new RadarError("push_failed", `git could not push ${branch} to ${remote}. ${pushed.output}`.trim());
    const gh = findProgram("gh", process.env.PATH);
    const json = { pr: { name: worktree.name, branch, remote, handed_over: !!gh, url: null as string | null } };
    const done = `Pushed ${branch} to ${remote}.`;
    if (!gh)
      return { json, text: sanitise(`${done} gh is not installed, so open the pull request on the remote's site.`) };

    const request = { branch, base: target, pushedTo: pushes, openedIn: opened.repository, attended: isAttended() };
    const { ok, output } = await runAttended(gh, ghArguments(request, args), git.directory);
    if (!ok) throw new RadarError("gh_failed", `${done} gh opened no pull request. ${output}`.trim());
    json.pr.url = output.match(/^https?:\/\/\S+$/gm)?.at(-1) ?? null;
    return { json, text: sanitise(`${done} ${json.pr.url ?? ""}`.trim()) };
  },
});
