import { spawn } from "node:child_process";
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { RadarError } from "../model/errors.ts";

const TAKES_A_LINE = /^(\S*\/)?(n?vim?|nano|emacs(client)?|micro|kak)(\s|$)/;

/** Gives this terminal to the user's editor. The variable is a shell line of theirs, and the path stays an argument. */
export async function runEditor(path: string, line: number | null): Promise<void> {
  const editor = process.env.VISUAL || process.env.EDITOR || "vi";
  const place = line !== null && TAKES_A_LINE.test(editor) ? [`+${line}`, path] : [path];
  mkdirSync(dirname(path), { recursive: true });
  const child = spawn("/bin/sh", ["-c", `${editor} "$@"`, "sh", ...place], { stdio: "inherit" });
  const status = await new Promise((resolve) => child.on("close", resolve));
  if (status === 0) return;
  const why = status === 127 ? "was not found. Set EDITOR to one that is installed" : `ended with status ${status}`;
  throw new RadarError("editor_failed", `The editor ${editor} ${why}.`);
}
