// It runs here and not in the daemon, because a push and gh may both ask the user something.
import { spawn } from "node:child_process";
import { callerVariables } from "../client/caller.ts";
import { RadarError } from "../model/errors.ts";
import { plural } from "../model/words.ts";
import { Git, withoutRepository } from "../system/git/git.ts";
import { findProgram } from "../system/programs.ts";
import { sanitise } from "../terminal/text.ts";
import { argument, command, option, rest } from "./command.ts";

const isAttended = (): boolean => process.stdin.isTTY && process.stdout.isTTY && !process.argv.includes("--json");

/** On a terminal it speaks straight to the user, and `output` is empty. */
function runAttended(program: string, args: string[], cwd: string): Promise<{ ok: boolean; output: string }> {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, {
      cwd,
      env: withoutRepository(process.env),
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

async function remoteOf(git: Git, given: string | undefined): Promise<{ remote: string; remotes: string[] }> {
  const remotes = (await git.text(["remote"])).split("\n").filter(Boolean);
  const remote =
    given ?? (await git.ask(["config", "remote.pushDefault"])) ?? (remotes.length === 1 ? remotes[0] : "origin");
  if (remote && remotes.includes(remote)) return { remote, remotes };
  const way = remotes.length > 0 ? `Name one with --remote: ${remotes.join(", ")}.` : 'Add one with "git remote add".';
  throw new RadarError("no_remote", `The repository has no remote ${JSON.stringify(remote)}. ${way}`);
}

export const pullRequest = command({
  name: "worktree pr",
  summary: "Push a worktree's branch, and open a pull request with gh",
  access: "act",
  input: {
    worktree: argument("NAME", "an agent, or a worktree"),
    args: rest("ARGS", "arguments for gh pr create, after --"),
    remote: option("REMOTE", "where to push (default: remote.pushDefault, the only remote, or origin)"),
    commit: option("MESSAGE", "first commit what is uncommitted"),
  },
  async run({ worktree: name, args, commit: message, ...input }, { daemon, note }) {
    const { worktree: before } = await daemon.call("radar.worktree.get", { name });
    const git = Git.at(before.missing ? before.source : before.path);
    const { remote, remotes } = await remoteOf(git, input.remote);
    if (message !== undefined) await daemon.call("radar.worktree.commit", { name, message, env: callerVariables() });
    const { branch, base, uncommitted } =
      message === undefined ? before : (await daemon.call("radar.worktree.get", { name })).worktree;
    if (branch === null) throw new RadarError("detached", `${before.name} is on no branch, so there is none to push.`);
    const ref = `refs/heads/${branch}`;
    const leftOut = uncommitted
      ? `${before.name} has ${plural(uncommitted, "uncommitted file")}, which only --commit MESSAGE would include.`
      : "";
    if (base === null || (await git.text(["rev-list", "--count", `${base}..${ref}`])) === "0")
      throw new RadarError(
        "nothing_to_push",
        `${branch} has no commits beyond ${base ?? "its base"}. ${leftOut}`.trim(),
      );
    if (leftOut) note(leftOut);

    const pushed = await runAttended("git", ["push", "--set-upstream", "--", remote, `${ref}:${ref}`], git.directory);
    if (!pushed.ok)
      throw new RadarError("push_failed", `git could not push ${branch} to ${remote}. ${pushed.output}`.trim());
    const gh = findProgram("gh", process.env.PATH);
    const json = { pr: { name: before.name, branch, remote, handed_over: !!gh, url: null as string | null } };
    const done = `Pushed ${branch} to ${remote}.`;
    if (!gh)
      return { json, text: sanitise(`${done} gh is not installed, so open the pull request on the remote's site.`) };

    const [owner = "", ...inner] = base.split("/");
    const target = remotes.includes(owner) ? inner.join("/") : base;
    const fill = args.length === 0 && !isAttended() ? ["--fill"] : [];
    const opened = await runAttended(
      gh,
      ["pr", "create", "--head", branch, "--base", target, ...fill, ...args],
      git.directory,
    );
    if (!opened.ok) throw new RadarError("gh_failed", `${done} gh opened no pull request. ${opened.output}`.trim());
    json.pr.url = opened.output.match(/^https?:\/\/\S+$/gm)?.at(-1) ?? null;
    return { json, text: sanitise(`${done} ${json.pr.url ?? ""}`.trim()) };
  },
});
