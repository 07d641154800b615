// The programs that the dashboard runs: an editor, a terminal, the project source, and radar itself.
import { type ChildProcess, execFile, spawn } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Config } from "../../config/schema.ts";
import { RadarError } from "../../model/errors.ts";
import { distFile } from "../../system/build.ts";
import { runEditor } from "../../system/editor.ts";
import { isDirectory, listFolder, readText } from "../../system/files.ts";
import { resolvePaths } from "../../system/paths.ts";
import { projectOf } from "../../system/programs.ts";

const PROJECT_SOURCE_MS = 3000;
const MAX_PROJECTS = 2000;
const USUAL_FOLDERS = ["", "code", "src", "dev", "work", "projects", "Projects", "repos", "git"];
const MAX_OUTPUT = 1 << 20;
const OUTPUT_EVERY_MS = 300;

function ended(child: ChildProcess, what: string): Promise<number | null> {
  return new Promise((resolve, reject) => {
    child
      .on("close", resolve)
      .on("error", ({ message }) => reject(new RadarError("no_such_program", `${what} could not be run: ${message}`)));
  });
}

async function editFile(path: string): Promise<string> {
  await runEditor(path, null);
  return readText(path) ?? "";
}

/** A file that is opened at a line is not read back. */
export async function edited(what: { text: string } | { path: string; line?: number }): Promise<string> {
  if ("path" in what) return what.line ? runEditor(what.path, what.line).then(() => "") : editFile(what.path);
  const folder = mkdtempSync(join(resolvePaths().stateDir, "edit-"));
  try {
    writeFileSync(join(folder, "prompt.md"), what.text, { mode: 0o600 });
    return await editFile(join(folder, "prompt.md"));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export async function openTerminal({ terminal }: Config["tui"], argv: readonly string[]): Promise<void> {
  const { TERMINAL } = process.env;
  const [program, ...args] = terminal.length > 0 ? terminal : TERMINAL ? [TERMINAL, "-e"] : [];
  if (!program)
    throw new RadarError(
      "no_terminal",
      "No terminal is attached there, and none can be opened. Set [tui] terminal or $TERMINAL, or attach here.",
    );
  const child = spawn(program, [...args, ...argv], {
    detached: true,
    stdio: "ignore",
    env: { ...process.env, TMUX: undefined },
  });
  child.unref();
  const status = await ended(child, "The terminal");
  if (status)
    throw new RadarError(
      "no_terminal",
      `The terminal ended with status ${status}. Check [tui] terminal and $TERMINAL.`,
    );
}

/** What the project source lists; then where agents have run, and the projects near here and in the usual folders. */
export async function findProjects(
  tui: Config["tui"],
  home: string,
  cwd: string,
  used: readonly string[],
): Promise<string[]> {
  const [program, ...args] = tui.project_source;
  const limits = { timeout: PROJECT_SOURCE_MS, killSignal: "SIGKILL" } as const;
  const listed = await new Promise<string>((resolve) =>
    program ? execFile(program, args, limits, (_error, output) => resolve(output)) : resolve(""),
  );
  const isProject = (path: string): boolean => [".git", ".jj"].some((name) => existsSync(join(path, name)));
  const given = listed
    .split(/\r?\n/)
    .filter((path) => path.startsWith("/"))
    .slice(0, MAX_PROJECTS);
  const folders = [cwd, dirname(projectOf(cwd).root), ...USUAL_FOLDERS.map((name) => join(home, name))];
  const pathsIn = (folder: string): string[] =>
    listFolder(folder)
      .slice(0, MAX_PROJECTS)
      .map((name) => join(folder, name));
  const near = (): string[] => folders.flatMap(pathsIn).filter(isProject);
  const others = given.length > 0 ? [] : [...used.map((path) => projectOf(path).root), ...near()];
  const kept = given.filter(tui.project_filter === "git" ? isProject : isDirectory);
  return [...new Set([...kept, ...others.filter(isDirectory)])];
}

/** `onOutput` gets all the output so far, with the status once it has ended. */
export function runRadar(
  args: readonly string[],
  onTerminal: boolean,
  onOutput: (text: string, status: number | null) => void,
): { stop(): void; done: Promise<void> } {
  const child = spawn(process.execPath, [distFile("radar.js"), ...args], {
    stdio: onTerminal ? "inherit" : ["ignore", "pipe", "pipe"],
  });
  let text = "";
  let timer: NodeJS.Timeout | undefined;
  for (const stream of [child.stdout, child.stderr]) {
    stream?.setEncoding("utf8").on("data", (chunk: string) => {
      text = (text + chunk).slice(-MAX_OUTPUT);
      timer ??= setTimeout(() => {
        timer = undefined;
        onOutput(text, null);
      }, OUTPUT_EVERY_MS);
    });
  }
  const done = ended(child, "radar")
    .catch(() => 1)
    .then((status) => {
      clearTimeout(timer);
      onOutput(text, status ?? 1);
    });
  return { stop: () => void child.kill(), done };
}
