// A base and a checked tree, as the search for changed checks reads them.
import { oncePerKey } from "../../model/values.ts";
import type { Git } from "../git/git.ts";
import type { Trees } from "./definitions/changes.ts";
import type { Reader } from "./definitions/reach.ts";
import type { Hunk } from "./definitions/tests.ts";

const MAX_FILE_BYTES = 4 << 20;

function readerOf(git: Git, tree: string): Reader {
  return oncePerKey(async (path) => {
    const { status, stdout } = await git.try(["cat-file", "blob", `${tree}:${path}`], { maxBytes: MAX_FILE_BYTES });
    return status === 0 ? stdout.toString() : null;
  });
}

export function treesOf(git: Git, base: string, tree: string): Trees {
  return {
    base: readerOf(git, base),
    draft: readerOf(git, tree),
    async hunks(path) {
      const compare = ["diff-tree", "-r", "--patch", "--unified=0", "--text", "--no-ext-diff", "--no-textconv"];
      const { stdout } = await git.run([...compare, base, tree, "--", `:(top,literal)${path}`], {
        maxBytes: MAX_FILE_BYTES,
      });
      const [, ...stretches] = stdout.toString().split(/^@@ .*\n/m);
      return stretches.map((stretch): Hunk => {
        const marked = (sign: string): string[] =>
          stretch.split("\n").flatMap((line) => (line[0] === sign ? line.slice(1) : []));
        return { removed: marked("-"), added: marked("+") };
      });
    },
  };
}
