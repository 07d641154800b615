import { realpathSync } from "node:fs";
import { join } from "node:path";
import { listFolder, peekJson } from "../../system/files.ts";
import { firstRecord } from "../../system/tail.ts";
import { type FlagSpec, withoutFlags } from "../arguments.ts";
import type { Copying, Forking } from "../forking.ts";
import { textAt } from "../json.ts";
import { geminiHome } from "./settings.ts";

/** Only an imported conversation has milliseconds in its name. */
const IMPORTED = /^session-\d{13}-\w+\.jsonl$/;

function importedFiles({ env, cwd }: Copying): string[] {
  const home = geminiHome(env);
  const project = textAt(peekJson(join(home, "projects.json")), "projects", realpathSync(cwd));
  const chats = project && join(home, "tmp", project, "chats");
  return chats ? listFolder(chats).flatMap((name) => (IMPORTED.test(name) ? join(chats, name) : [])) : [];
}

export const geminiForking = (flags: FlagSpec): Forking => ({
  async copy(copying) {
    const before = new Set(importedFiles(copying));
    // It imports the file before it does anything else, and again in each process that it relaunches.
    const once = { GEMINI_CLI_NO_RELAUNCH: "true", GEMINI_SANDBOX: "false" };
    await copying.run(["--session-file", copying.source.path, "--list-extensions"], once);
    const [file, ...others] = importedFiles(copying).filter((path) => !before.has(path));
    return (file && others.length === 0 && textAt(firstRecord(file), "sessionId")) || "";
  },
  discard: (id, { run }) => run(["--delete-session", id]),
  staying: (args) => withoutFlags(flags, args, "-w --worktree"),
});
