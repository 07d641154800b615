// Claude Code keeps a status file for each process. Its transcript adds the model and the last reply.
import { statSync } from "node:fs";
import { join } from "node:path";
import type { Heard, Signal } from "../../model/observation/signals.ts";
import { peekJson } from "../../system/files.ts";
import type { Env } from "../../system/paths.ts";
import { JsonTail } from "../../system/tail.ts";
import { answerFact } from "../hooks.ts";
import { contentText, field, textAt } from "../json.ts";
import type { Feed, Subject } from "../kind.ts";

export function claudeHome(env: Env): string {
  return env.CLAUDE_CONFIG_DIR || join(env.HOME ?? "", ".claude");
}

const MAX_PROJECT_LENGTH = 200;

/** The folder of a directory's conversations. A long name is cut, and ends in Java's hash of the whole path. */
export function projectFolder(cwd: string): string {
  const name = cwd.replace(/[^a-zA-Z0-9]/g, "-");
  if (name.length <= MAX_PROJECT_LENGTH) return name;
  const hash = cwd.split("").reduce((sum, unit) => (sum * 31 + unit.charCodeAt(0)) | 0, 0);
  return `${name.slice(0, MAX_PROJECT_LENGTH)}-${Math.abs(hash).toString(36)}`;
}

function statusSignal(status: string | null, waitingFor: string | null): Signal[] {
  if (status === "busy") return [{ type: "working" }];
  // `shell`: at rest, with a command running in the background.
  if (status === "idle" || status === "shell") return [{ type: "idle", ...(status === "idle" && { background: 0 }) }];
  if (status !== "waiting") return [];
  const reason =
    waitingFor === "permission prompt" ? "permission" : waitingFor === "input needed" ? "question" : "dialog";
  return [{ type: "blocked", reason, detail: waitingFor }];
}

function transcriptFacts(record: unknown): Signal[] {
  const model = textAt(record, "message", "model");
  // Notices and errors are filed as replies of the model `<synthetic>`.
  if (textAt(record, "type") !== "assistant" || field(record, "isSidechain") || !model || model.startsWith("<"))
    return [];
  return [{ type: "model", model }, ...answerFact(contentText(field(record, "message", "content")))];
}

export function openClaudeFeed(subject: Subject): Feed {
  const home = claudeHome(subject.env);
  const statusFile = join(home, "sessions", `${subject.pid}.json`);
  const last = { written: 0, status: "", session: "", promptedAt: 0 };
  let transcript: JsonTail | null = null;

  function readStatus(): Heard[] {
    const written = statSync(statusFile, { throwIfNoEntry: false })?.mtimeMs;
    // A killed process leaves its file to the next one with that PID.
    if (written === undefined || written < subject.startedAt - 1000) return [];
    const file = peekJson(statusFile);
    if (!file) return [];
    const heard: Heard[] = [];
    const timeOf = (key: string): number => (typeof field(file, key) === "number" ? Number(field(file, key)) : 0);
    const at = timeOf("statusUpdatedAt") || written;

    const session = textAt(file, "sessionId");
    if (session && session !== last.session) {
      const project = projectFolder(textAt(file, "cwd") ?? subject.cwd);
      transcript = new JsonTail(join(home, "projects", project, `${session}.jsonl`));
      heard.push({ source: "status", at: Math.min(written, at), signal: { type: "session", id: session } });
      last.session = session;
    }
    const status = `${textAt(file, "status")} ${textAt(file, "waitingFor")} ${timeOf("statusUpdatedAt")}`;
    if (status === last.status) return heard;
    // A turn can begin and end between two reads. The time of its prompt stays behind.
    const promptedAt = timeOf("promptedAt");
    if (promptedAt > last.promptedAt && promptedAt <= at) {
      heard.push({ source: "status", at: promptedAt, signal: { type: "working" } });
    }
    Object.assign(last, { status, promptedAt });
    const signals = statusSignal(textAt(file, "status"), textAt(file, "waitingFor"));
    return [...heard, ...signals.map((signal): Heard => ({ source: "status", at, signal }))];
  }

  return {
    reportsPrompts: false,
    files: () => [statusFile, ...(transcript ? [transcript.path] : [])],
    poll: (now) => [
      ...readStatus(),
      ...(transcript?.read() ?? []).flatMap((record) => {
        const at = Date.parse(textAt(record, "timestamp") ?? "") || now;
        return transcriptFacts(record).map((signal): Heard => ({ source: "transcript", at, signal }));
      }),
    ],
  };
}
