import { spawn } from "node:child_process";
import { mkdirSync } from "node:fs";
import { basename, dirname } from "node:path";
import { RadarError } from "../model/errors.ts";

type Placing = (path: string, line: number) => string[];

/** How editors take a line, by their programs' names. */
const PLACINGS: [programs: RegExp, place: Placing][] = [
  [
    /^([ngm]?vim?(\.\w+)?|view|vis|r?nano|pico|emacs(client|-nox)?|micro|kak|joe|jed|mg|ne|mcedit|gedit|(sensible-)?editor)$/,
    (path, line) => [`+${line}`, path],
  ],
  [/^(code(-insiders|-oss)?|(vs)?codium|cursor|windsurf)$/, (path, line) => ["--goto", `${path}:${line}`]],
  [/^(hx|helix|subl|sublime_text|zed|zeditor)$/, (path, line) => [`${path}:${line}`]],
  [
    /^(kate|mate|(idea|pycharm|webstorm|goland|clion|phpstorm|rubymine|rider|rustrover)(\.sh)?)$/,
    (path, line) => ["--line", String(line), path],
  ],
];

/** The program of a shell line: its first word, past `env` and variables, with no quotes and no folder. */
function programOf(editor: string): string {
  const words = editor.match(/("[^"]*"|'[^']*'|\\.|\S)+/g) ?? [];
  const names = words.filter((word) => !/^\w+=/.test(word)).map((word) => basename(word.replace(/["'\\]/g, "")));
  return names.find((name) => name !== "env" && name !== "exec") ?? "";
}

/** An editor that is not known gets only the path, since it might take a line for another file's name. */
export function editorArguments(editor: string, path: string, line: number | null): string[] {
  const place = PLACINGS.find(([programs]) => programs.test(programOf(editor)))?.[1];
  return place && line !== null ? place(path, line) : [path];
}

/** Gives this terminal to the user's editor. The variable is a shell line of theirs, and the path stays an argument. */
export async function runEditor(path: string, line: number | null): Promise<void> {
  const editor = process.env.VISUAL || process.env.EDITOR || "vi";
  const place = editorArguments(editor, path, line);
  mkdirSync(dirname(path), { recursive: true });
  const child = spawn("/bin/sh", ["-c", `${editor} "$@"`, "sh", ...place], { stdio: "inherit" });
  const status = await new Promise((resolve) => child.on("close", resolve));
  if (status === 0) return;
  const why = status === 127 ? "was not found. Set EDITOR to one that is installed" : `ended with status ${status}`;
  throw new RadarError("editor_failed", `The editor ${editor} ${why}.`);
}
