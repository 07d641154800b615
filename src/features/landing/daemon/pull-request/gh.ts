// What Radar asks of gh. It opens and reads a pull request, and never merges, approves or closes one.
import { execFile } from "node:child_process";
import * as z from "zod/mini";
import { nullish, object } from "zod/mini";
import { RadarError } from "../../../../model/errors.ts";
import { attempt } from "../../../../model/values.ts";
import { oneLine, quotable } from "../../../../model/words.ts";
import { hash } from "../../../../system/digest.ts";
import { withoutRepository } from "../../../../system/git/git.ts";
import type { Env } from "../../../../system/paths.ts";
import { findProgram } from "../../../../system/programs.ts";
import { failingPart } from "../../model/ci.ts";
import type { PullComment } from "../../model/pull-request.ts";

const [TIMEOUT_MS, MAX_BYTES] = [60_000, 32 << 20];
/** The latest are kept. Each is shown whole, and sent as it was shown. */
const [MAX_COMMENTS, MAX_COMMENT] = [100, 4000];

const words = z.pipe(
  nullish(z.string()),
  z.transform((text) => text ?? undefined),
);
const list = <T extends z.ZodMiniType>(item: T) =>
  z.pipe(
    nullish(z.array(item)),
    z.transform((items) => items ?? []),
  );
const oid = z.string().check(z.regex(/^[\da-f]{40,64}$/));
const author = nullish(object({ login: words }));
const said = object({ id: words, author, body: words, createdAt: words, submittedAt: words, state: words });
const check = object({
  ...{ name: words, context: words, workflowName: words, conclusion: words, state: words },
  ...{ startedAt: words, detailsUrl: words, targetUrl: words },
});
const VIEW = object({
  state: z.enum(["OPEN", "CLOSED", "MERGED"]),
  headRefOid: oid,
  baseRefName: z.string(),
  mergeCommit: nullish(object({ oid })),
  mergeable: words,
  reviewDecision: words,
  updatedAt: words,
  statusCheckRollup: list(check),
  comments: list(said),
  reviews: list(said),
});
const LISTED = list(object({ url: z.string(), headRefOid: z.string() }));
const ON_LINES = list(
  object({ id: z.number(), user: author, body: words, path: words, line: nullish(z.number()), created_at: words }),
);

export type View = z.infer<typeof VIEW>;

/** Nothing that a person cannot see goes to an agent in their name. */
const visible = (text: string): string =>
  quotable(text).replace(/[\p{Cf}\p{Cs}\p{Default_Ignorable_Code_Point}]/gu, "");

/** The arguments of `gh api` for a path in the repository of a pull request. */
function apiOf(url: string, path: (number: string) => string): string[] {
  const { hostname, pathname } = new URL(url);
  const [, repository, number = ""] = /^\/([^/]+\/[^/]+)\/pull\/(\d+)/.exec(pathname) ?? [];
  return ["api", "--hostname", hostname, `repos/${repository}/${path(number)}`];
}

export class Gh {
  private readonly program: string;

  constructor(
    private readonly cwd: string,
    private readonly env: Env,
    private readonly signal: AbortSignal,
  ) {
    const program = findProgram("gh", env.PATH, "/");
    if (!program) throw new RadarError("gh_failed", 'gh is not on PATH. Install it, and run "gh auth login".');
    this.program = program;
  }

  private run(args: readonly string[]): Promise<string> {
    const plain = { GH_PROMPT_DISABLED: "1", GH_NO_UPDATE_NOTIFIER: "1", NO_COLOR: "1" };
    const env = withoutRepository({ ...this.env, ...plain, GH_FORCE_TTY: undefined, CLICOLOR_FORCE: undefined });
    const options = { cwd: this.cwd, env, signal: this.signal, timeout: TIMEOUT_MS, maxBuffer: MAX_BYTES };
    return new Promise((resolve, reject) => {
      execFile(this.program, args, options, (error, output, complaint) => {
        const why = error?.killed ? "it took over a minute" : oneLine(complaint || error?.message || "", 400);
        if (error) reject(new RadarError("gh_failed", `gh ${args[0]} failed: ${why}`));
        else resolve(output);
      }).stdin?.end();
    });
  }

  private async read<T>(shape: z.ZodMiniType<T>, args: readonly string[]): Promise<T> {
    const output = await this.run(args);
    const { data } = shape.safeParse(attempt(() => JSON.parse(output)));
    if (data === undefined) throw new RadarError("gh_failed", `gh ${args[0]} gave an answer that Radar cannot read.`);
    return data;
  }

  /** One whose head is among these commits. Another person's fork may have a branch of the same name. */
  async find(branch: string, target: string, state: "open" | "all", heads: readonly string[]): Promise<string | null> {
    const args = ["pr", "list", `--head=${branch}`, `--base=${target}`, "--state", state, "--json", "url,headRefOid"];
    return (await this.read(LISTED, args)).find(({ headRefOid }) => heads.includes(headRefOid))?.url ?? null;
  }

  async create(head: string, target: string, title: string, body: string): Promise<string> {
    const args = ["pr", "create", `--head=${head}`, `--base=${target}`, `--title=${title}`, `--body=${body}`];
    const url = (await this.run(args)).match(/^https?:\/\/\S+\/pull\/\d+$/gm)?.at(-1);
    if (!url) throw new RadarError("gh_failed", "gh gave no address for the pull request.");
    return url;
  }

  view(url: string): Promise<View> {
    return this.read(VIEW, ["pr", "view", url, "--json", Object.keys(VIEW.shape).join(",")]);
  }

  /** Empty for a check that is no job of GitHub Actions. Null if its log cannot be read now. */
  async outputOf(url: string, checkUrl: string | null): Promise<string | null> {
    const job = /\/actions\/runs\/\d+\/job\/(\d+)/.exec(checkUrl ?? "")?.[1];
    if (!job) return "";
    const args = apiOf(url, () => `actions/jobs/${job}/logs`);
    // Newer gh prints no colours unless it is asked to, and older gh does not know the flag.
    const log = await this.run([...args, "--allow-escape-sequences"]).catch(() => this.run(args).catch(() => null));
    return log && failingPart(log);
  }

  /** Those on the whole, on a review, and on a line, the oldest first. */
  async comments(url: string, { comments, reviews }: View): Promise<PullComment[]> {
    const path = (number: string): string => `pulls/${number}/comments?per_page=100&sort=created&direction=desc`;
    // Each comment on a line belongs to a review.
    const onLines = reviews.length > 0 ? await this.read(ON_LINES, apiOf(url, path)) : [];
    return [
      ...[...comments, ...reviews]
        .filter(({ state }) => state !== "PENDING")
        .map((one) => ({ ...one, at: one.createdAt ?? one.submittedAt, path: undefined, line: null })),
      ...onLines.map((one) => ({ ...one, author: one.user, at: one.created_at })),
    ]
      .sort((a, b) => (a.at ?? "").localeCompare(b.at ?? ""))
      .map((one): PullComment => {
        const whole = visible(one.body ?? "").trim();
        const text = whole.length > MAX_COMMENT ? `${visible(whole.slice(0, MAX_COMMENT))}…` : whole;
        return {
          id: hash(JSON.stringify([one.id, one.at, text]), 8),
          author: oneLine(visible(one.author?.login ?? "someone"), 60),
          path: one.path ? oneLine(visible(one.path), 300) : null,
          line: one.line ?? null,
          text,
          sent: false,
        };
      })
      .filter(({ text }) => text !== "")
      .slice(-MAX_COMMENTS);
  }
}
