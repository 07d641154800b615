// How the scripted agent tells of itself: Claude Code's hooks and status file, and a log of its own for tests.
import { spawnSync } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { projectFolder } from "../../agents/claude/transcript.ts";
import { listAt, textAt } from "../../agents/json.ts";
import { listFolder, peekJson, writeAtomically } from "../../system/files.ts";

/** The version of Claude Code that it imitates. */
const VERSION = "2.1.358";

const { env, argv, pid } = process;
const witnesses = (env.SCRIPTED_WITNESSES ?? "hooks,status").split(",");
const home = env.CLAUDE_CONFIG_DIR ?? join(env.HOME ?? "", ".claude");
const statusFile = join(home, "sessions", `${pid}.json`);

export function flagValue(name: string): string | undefined {
  return argv.includes(name) ? argv[argv.lastIndexOf(name) + 1] : undefined;
}

const settings = [join(home, "settings.json"), flagValue("--settings") ?? ""].map(peekJson);

/** Returns the reason of a hook that objects. */
export function fireHook(payload: Record<string, unknown>): string | undefined {
  if (!witnesses.includes("hooks")) return;
  const groups = settings.flatMap((file) => listAt(file, "hooks", String(payload.hook_event_name)));
  const commands = new Set(
    groups.flatMap((group) => listAt(group, "hooks").flatMap((hook) => textAt(hook, "command") ?? [])),
  );
  return [...commands]
    .map((command) => spawnSync("/bin/sh", ["-c", command], { input: JSON.stringify(payload), encoding: "utf8" }))
    .find(({ status }) => status === 2)?.stderr;
}

export function writeTranscript(sessionId: string, entry: object): void {
  if (!witnesses.includes("status")) return;
  const folder = join(home, "projects", projectFolder(process.cwd()));
  mkdirSync(folder, { recursive: true });
  appendFileSync(join(folder, `${sessionId}.jsonl`), `${JSON.stringify({ ...entry, timestamp: new Date() })}\n`);
}

export function writeMessage(sessionId: string, role: "user" | "assistant", content: string): void {
  if (witnesses.includes("messages"))
    writeTranscript(sessionId, { type: role, cwd: process.cwd(), message: { role, content } });
}

/** As `claude -p --resume FROM --fork-session` does. False if there is no such conversation. */
export function copyTranscript(from: string, to: string): boolean {
  const source = listFolder(join(home, "projects"))
    .map((folder) => join(home, "projects", folder, `${from}.jsonl`))
    .find(existsSync);
  const lines = source ? readFileSync(source, "utf8").trimEnd().split("\n") : [];
  for (const line of lines) writeTranscript(to, { ...JSON.parse(line), cwd: process.cwd() });
  return source !== undefined;
}

let promptedAt: number | undefined;

export function notePrompt(): void {
  promptedAt = Date.now();
}

export function writeStatus(sessionId: string, status: string, waitingFor?: string): void {
  if (!witnesses.includes("status")) return;
  mkdirSync(dirname(statusFile), { recursive: true });
  writeAtomically(
    statusFile,
    JSON.stringify({
      pid,
      version: VERSION,
      sessionId,
      cwd: process.cwd(),
      status,
      waitingFor,
      promptedAt,
      statusUpdatedAt: Date.now(),
    }),
  );
}

export function removeStatus(): void {
  rmSync(statusFile, { force: true });
}

export function record(event: string, facts: object = {}): void {
  if (env.SCRIPTED_DIR)
    appendFileSync(join(env.SCRIPTED_DIR, `${pid}.jsonl`), `${JSON.stringify({ event, at: Date.now(), ...facts })}\n`);
}
