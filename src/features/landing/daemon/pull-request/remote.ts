// The remote's branches, as git sees them. What gh says of them is never taken as proof.
import { RadarError } from "../../../../model/errors.ts";
import { oneLine } from "../../../../model/words.ts";
import { type Git, SLOW } from "../../../../system/git/git.ts";
import { Hooks } from "../../../../system/git/hooks.ts";
import { baseRepository, headName, pushRemote, remotesOf } from "../../../../system/git/remotes.ts";
import { commitOf, FETCH_ONLY, hasCheckout, isAncestor } from "../../../../system/git/repository.ts";
import type { PullJob } from "../../model/pull-request.ts";

export class RemoteBranches {
  private constructor(
    private readonly git: Git,
    private readonly job: PullJob,
    /** Where the branch is pushed, and where the target is. They differ for a fork. */
    readonly remote: string,
    readonly upstream: string,
    /** What gh calls the branch. */
    readonly head: string,
  ) {}

  static async of(git: Git, job: PullJob): Promise<RemoteBranches> {
    const remotes = await remotesOf(git);
    const { name, pushes } = await pushRemote(git, remotes, job.saved?.remote, '"git config remote.pushDefault"');
    const opened = baseRepository(remotes, git.variable("GH_REPO"));
    if (opened.repository && !opened.remote)
      throw new RadarError(
        "no_remote",
        `gh opens pull requests in ${opened.repository}, which no remote fetches, so Radar could not see one land. Add it with "git remote add".`,
      );
    return new RemoteBranches(git, job, name, opened.remote ?? name, headName(job.branch, pushes, opened.repository));
  }

  get tracking(): string {
    return `refs/remotes/${this.upstream}/${this.job.target}`;
  }

  /** Fetches it. Null if the remote has no such branch. */
  private async tip(remote: string, branch: string, from = remote): Promise<string | null> {
    const git = this.git.quiet();
    const [ref, tracking] = [`refs/heads/${branch}`, `refs/remotes/${remote}/${branch}`];
    const listed = (await git.text(["ls-remote", "--", from, ref])).split("\n");
    if (!listed.some((line) => line.endsWith(`\t${ref}`))) return null;
    await git.run(["fetch", ...FETCH_ONLY, "--", from, `+${ref}:${tracking}`], SLOW);
    return commitOf(git, tracking);
  }

  targetTip(): Promise<string | null> {
    return this.tip(this.upstream, this.job.target);
  }

  async headTip(): Promise<string | null> {
    const pushUrl = await this.git.ask(["config", `remote.${this.remote}.pushurl`]);
    return this.tip(this.remote, this.job.branch, pushUrl ?? this.remote);
  }

  /** Whether `newer` has `older` in its history. Null if either is not here. */
  async holds(newer: string | null, older: string | null): Promise<boolean | null> {
    if (!newer || !older || !(await commitOf(this.git, newer)) || !(await commitOf(this.git, older))) return null;
    return isAncestor(this.git, older, newer);
  }

  /** GitHub keeps a pull request's head after its branch is deleted. */
  async fetchPullHead(url: string): Promise<void> {
    const ref = `refs/pull/${url.split("/").at(-1)}/head`;
    await this.git.quiet().run(["fetch", ...FETCH_ONLY, "--", this.upstream, ref], SLOW);
  }

  /** The commits of the user's own target branch that a push would take along. */
  async unpushed(targetTip: string): Promise<string[]> {
    const local = await commitOf(this.git, `refs/heads/${this.job.target}`);
    const shared = local && (await this.git.ask(["merge-base", local, this.job.commit]));
    return shared ? (await this.log("%h %s", shared, targetTip)).toReversed() : [];
  }

  async log(format: string, commit: string, notIn: string, ...flags: string[]): Promise<string[]> {
    const args = ["log", "-z", "--no-show-signature", "--reverse", `--format=${format}`, ...flags];
    return (await this.git.fields([...args, commit, "--not", notIn, "--"])).map((text) => text.trim());
  }

  /** With the user's hooks, and only if the remote's branch is still at `expected`. */
  async push(expected: string | null): Promise<void> {
    const { path, source, branch, commit } = this.job;
    const hooks = await Hooks.find(hasCheckout(path) ? this.git.in(path) : this.git, source);
    hooks.checkWhole("pre-push");
    const ref = `refs/heads/${branch}`;
    const lease = `--force-with-lease=${ref}:${expected ?? ""}`;
    const args = ["push", "--quiet", "--no-follow-tags", lease, "--", this.remote, `${commit}:${ref}`];
    const { status, stderr } = await hooks.git.try(args, SLOW);
    if (status !== 0)
      throw new RadarError("push_failed", `git could not push ${branch} to ${this.remote}: ${oneLine(stderr, 600)}`);
  }
}
