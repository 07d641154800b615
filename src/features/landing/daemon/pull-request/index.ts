// Landings through pull requests. This is loaded when the first is asked for.
import { messageOf, RadarError } from "../../../../model/errors.ts";
import { Git } from "../../../../system/git/git.ts";
import type { PullEnd, PullJob } from "../../model/pull-request.ts";
import { Follower, type PullTools } from "./follower.ts";
import { Gh } from "./gh.ts";
import { RemoteBranches } from "./remote.ts";

export type { PullTools } from "./follower.ts";

export class PullRequests {
  /** By the worktree's folder. */
  private readonly followers = new Map<string, Follower>();

  /** It may take days. It throws only once `tools.signal` has ended it. */
  async follow(job: PullJob, tools: PullTools): Promise<PullEnd> {
    try {
      const gh = new Gh(job.source, tools.env, tools.signal);
      const follower = new Follower(job, tools, gh, await RemoteBranches.of(Git.at(job.source, tools.env), job));
      this.followers.set(job.path, follower);
      return await follower.run();
    } catch (error) {
      tools.signal.throwIfAborted();
      const url = job.saved?.url;
      return { state: "failed", reason: `${messageOf(error)}${url ? ` ${url} is no longer followed.` : ""}` };
    } finally {
      this.followers.delete(job.path);
    }
  }

  /** Only for a person. It stores their choice, and `follow` then ends with these comments for the agent. */
  sendComments({ name, path }: Pick<PullJob, "name" | "path">, ids: readonly string[]): void {
    const follower = this.followers.get(path);
    if (!follower)
      throw new RadarError(
        "no_comments",
        `${name} is not waiting on its pull request now, so nothing was sent. If it is being fixed or checked, try again after that.`,
      );
    const unknown = follower.sendComments(ids);
    if (unknown.length > 0)
      throw new RadarError(
        "work_changed",
        `No unsent comment has the id ${unknown.join(", ")}, so nothing was sent. It may have been edited: read them again.`,
      );
  }
}
