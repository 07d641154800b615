// Which remote a branch is pushed to, and which repository gh opens its pull request in.
import { RadarError } from "../../model/errors.ts";
import type { Git } from "./git.ts";

export interface Remote {
  name: string;
  /** `OWNER/REPO`. Null for an address that names none, such as a path. */
  fetches: string | null;
  pushes: string | null;
  /** What `gh repo set-default` stored: `base`, or another repository. */
  resolved: string | null;
}

/** From a URL, `git@host:owner/repo`, or gh's `[HOST/]OWNER/REPO`. */
export function repositoryIn(address: string): string | null {
  if (/^(\/|\.|~|file:)/.test(address)) return null;
  return /(?:^|[:/])([^:/@]+\/[^:/]+?)(?:\.git)?\/*$/.exec(address)?.[1] ?? null;
}

const isSame = (one: string | null, other: string | null): boolean => one?.toLowerCase() === other?.toLowerCase();

const GH_ORDER = ["origin", "github", "upstream"];

/** The repository that gh opens the request in, and the remote that fetches from it. `asked` is `--repo` or `GH_REPO`. */
export function baseRepository(
  remotes: readonly Remote[],
  asked: string | undefined,
): { repository: string | null; remote: string | null } {
  const ranked = remotes.toSorted((a, b) => GH_ORDER.indexOf(b.name) - GH_ORDER.indexOf(a.name));
  const chosen = ranked.find(({ resolved }) => resolved) ?? ranked.find(({ fetches }) => fetches);
  const other = asked || (chosen?.resolved !== "base" && chosen?.resolved);
  if (!other) return { repository: chosen?.fetches ?? null, remote: chosen?.name ?? null };
  const repository = repositoryIn(other);
  return { repository, remote: ranked.find(({ fetches }) => isSame(fetches, repository))?.name ?? null };
}

/** A pull request's head. From a fork it names its owner. */
export function headName(branch: string, pushedTo: string | null, openedIn: string | null): string {
  return pushedTo && openedIn && !isSame(pushedTo, openedIn) ? `${pushedTo.split("/")[0]}:${branch}` : branch;
}

export async function remotesOf(git: Git): Promise<Remote[]> {
  const names = (await git.text(["remote"])).split("\n").filter(Boolean);
  return Promise.all(
    names.map(async (name) => {
      const setting = (key: string): Promise<string | null> => git.ask(["config", `remote.${name}.${key}`]);
      // As git rewrites the address, or else as it is written: `insteadOf` may lead to a mirror.
      const named = async (...flags: string[]): Promise<string | null> =>
        repositoryIn(await git.text(["remote", "get-url", ...flags, "--", name]));
      const fetches = (await named()) ?? repositoryIn((await setting("url")) ?? "");
      const pushes = (await named("--push")) ?? repositoryIn((await setting("pushurl")) ?? "") ?? fetches;
      return { name, fetches, pushes, resolved: await setting("gh-resolved") };
    }),
  );
}

export async function pushRemote(
  git: Git,
  remotes: readonly Remote[],
  given: string | undefined,
  choose = "--remote",
): Promise<Remote> {
  const names = remotes.map(({ name }) => name);
  const wanted =
    given ?? (await git.ask(["config", "remote.pushDefault"])) ?? (names.length === 1 ? names[0] : "origin");
  const remote = remotes.find(({ name }) => name === wanted);
  if (remote) return remote;
  const way = names.length > 0 ? `Name one with ${choose}: ${names.join(", ")}.` : 'Add one with "git remote add".';
  throw new RadarError("no_remote", `The repository has no remote ${JSON.stringify(wanted)}. ${way}`);
}
