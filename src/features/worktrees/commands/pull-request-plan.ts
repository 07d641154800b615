// What to tell `gh pr create`, from the remotes and the user's own arguments.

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

const VALUED: Record<string, string> = {
  a: "assignee",
  B: "base",
  b: "body",
  F: "body-file",
  H: "head",
  l: "label",
  m: "milestone",
  p: "project",
  R: "repo",
  r: "reviewer",
  T: "template",
  t: "title",
};
const SWITCHES: Record<string, string> = { f: "fill", w: "web", e: "editor" };

/** gh's flags by their long names. A value that looks like a flag stays a value. */
export function ghFlags(args: readonly string[]): Map<string, string> {
  const flags = new Map<string, string>();
  const left = [...args];
  for (let arg = left.shift(); arg !== undefined; arg = left.shift()) {
    const [, name, value] = /^--([^=]+)(?:=(.*))?$/s.exec(arg) ?? [];
    if (name) flags.set(name, value ?? (Object.values(VALUED).includes(name) ? (left.shift() ?? "") : ""));
    else if (arg.startsWith("-")) {
      for (const [index, letter] of [...arg.slice(1)].entries()) {
        const valued = VALUED[letter];
        if (valued) {
          flags.set(valued, arg.slice(index + 2).replace(/^=/, "") || (left.shift() ?? ""));
          break;
        }
        flags.set(SWITCHES[letter] ?? letter, "");
      }
    }
  }
  return flags;
}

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

export interface Request {
  branch: string;
  base: string;
  /** The repositories that the branch went to, and that the request is opened in. */
  pushedTo: string | null;
  openedIn: string | null;
  attended: boolean;
}

export function ghArguments(
  { branch, base, pushedTo, openedIn, attended }: Request,
  args: readonly string[],
): string[] {
  const flags = ghFlags(args);
  const has = (...names: string[]): boolean => names.some((name) => flags.has(name));
  const head = pushedTo && openedIn && !isSame(pushedTo, openedIn) ? `${pushedTo.split("/")[0]}:${branch}` : branch;
  // With nobody to ask, gh needs a title and a body. It takes from the commits whichever is not given.
  const worded =
    has("fill", "fill-first", "fill-verbose", "web", "editor") || (has("title") && has("body", "body-file"));
  return [
    ...["pr", "create"],
    ...(has("head") ? [] : ["--head", head]),
    ...(has("base") ? [] : ["--base", base]),
    ...(attended || worded ? [] : ["--fill"]),
    ...args,
  ];
}
