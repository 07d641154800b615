import { spawnSync } from "node:child_process";

const FILES = 20_000;

/** Its files are committed, and not checked out. */
export function makeLargeRepository(installation) {
  installation.run("git", ["init", "--quiet", "--initial-branch=main"]);
  const files = Array.from({ length: FILES }, (_, index) => {
    // A look costs a stat for each file, whatever its size, and 400,000 with blocks take minutes to delete.
    const text = index < 200 ? `export const value = ${index};\n` : "";
    return `M 100644 inline src/${index % 200}/file-${index}.js\ndata ${text.length}\n${text}`;
  });
  const input = `commit refs/heads/main\ncommitter Bench <bench@localhost> 0 +0000\ndata 5\nFirst\n${files.join("")}`;
  const { status } = spawnSync("git", ["fast-import", "--quiet"], {
    cwd: installation.project,
    env: installation.env,
    input,
  });
  if (status !== 0) throw new Error("The repository could not be made.");
}
