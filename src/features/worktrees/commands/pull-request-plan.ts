// What to tell `gh pr create`, from the remotes and the user's own arguments.

import { headName } from "../../../system/git/remotes.ts";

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
  // With nobody to ask, gh needs a title and a body. It takes from the commits whichever is not given.
  const worded =
    has("fill", "fill-first", "fill-verbose", "web", "editor") || (has("title") && has("body", "body-file"));
  return [
    ...["pr", "create"],
    ...(has("head") ? [] : ["--head", headName(branch, pushedTo, openedIn)]),
    ...(has("base") ? [] : ["--base", base]),
    ...(attended || worded ? [] : ["--fill"]),
    ...args,
  ];
}
