// herdsman-control/v1: requests to a worker's owner, and its answers, as files in a folder that the owner made.
import { closeSync, fsyncSync, linkSync, lstatSync, openSync, readFileSync, rmSync, writeSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import * as z from "zod/mini";
import { codeOf, RadarError } from "../../../model/errors.ts";
import { currentUid } from "../../../system/paths.ts";

export interface OwnerRequest {
  version: 1;
  requestId: string;
  operation: "close" | "restart";
  agent: string;
  runId: string;
  paneId?: string;
  piSessionId?: string;
  confirmation: { operation: string; label: string; runId: string };
  requestedAt: string;
  expiresAt: string;
  requester: "agent-radar";
}

const RESULT = z.object({
  version: z.literal(1),
  requestId: z.string(),
  operation: z.string(),
  outcome: z.enum(["closed", "restarted", "refused", "unknown"]),
  category: z.optional(z.nullable(z.string())),
  message: z.string(),
  effects: z.array(z.string()),
});

export type OwnerAnswer =
  { state: "pending" | "started" | "not_executed" } | ({ state: "answered" } & z.infer<typeof RESULT>);

const MAX_FILE_BYTES = 8192;

export function ownerFolder(session: string): string {
  return join(homedir(), ".pi", "agent", "pi-herdsman", "control", session);
}

/** Before every read and write. Radar never makes or mends these folders. */
export function checkOwnerFolder(folder: string): void {
  for (const path of [folder, join(folder, "inbox"), join(folder, "results")]) {
    const stat = lstatSync(path, { throwIfNoEntry: false });
    if (stat?.isDirectory() && stat.uid === currentUid() && (stat.mode & 0o777) === 0o700) continue;
    const why = stat
      ? "is not a real folder of yours with mode 0700"
      : "does not exist. The owner makes it when it starts or reloads";
    throw new RadarError("owner_unavailable", `The owner cannot be reached: ${path} ${why}.`);
  }
}

/** Linked into place, so that it appears whole and overwrites nothing. */
export function writeRequest(folder: string, request: OwnerRequest): void {
  checkOwnerFolder(folder);
  const draft = join(folder, "inbox", `.${request.requestId}.tmp`);
  const fd = openSync(draft, "wx", 0o600);
  try {
    writeSync(fd, JSON.stringify(request));
    fsyncSync(fd);
    linkSync(draft, join(folder, "inbox", `${request.requestId}.json`));
  } finally {
    closeSync(fd);
    rmSync(draft, { force: true });
  }
}

function readResult(path: string, request: OwnerRequest): OwnerAnswer | null {
  const stat = lstatSync(path, { throwIfNoEntry: false });
  if (!stat) return null;
  const untrusted = (why: string): RadarError =>
    new RadarError("owner_result_invalid", `The owner's result ${path} ${why}, so the outcome is unknown.`);
  if (!stat.isFile() || stat.uid !== currentUid()) throw untrusted("is not a plain file of yours");
  if (stat.size > MAX_FILE_BYTES) throw untrusted("is over 8 KiB");
  try {
    const result = RESULT.parse(JSON.parse(readFileSync(path, "utf8")));
    const outcomes = [request.operation === "close" ? "closed" : "restarted", "refused", "unknown"];
    if (
      result.requestId === request.requestId &&
      result.operation === request.operation &&
      outcomes.includes(result.outcome)
    )
      return { state: "answered", ...result };
  } catch (error) {
    if (codeOf(error) === "ENOENT") return null;
    throw untrusted("is malformed");
  }
  throw untrusted("answers another request");
}

/** Only the owner's files give a verdict. A claimed request stays `started` for however long. */
export function readAnswer(folder: string, request: OwnerRequest, now: number): OwnerAnswer {
  checkOwnerFolder(folder);
  // The claim first: an owner that removes it has written its result by then.
  const claimed = lstatSync(join(folder, "inbox", `${request.requestId}.claim`), { throwIfNoEntry: false });
  const result = readResult(join(folder, "results", `${request.requestId}.json`), request);
  return result ?? { state: claimed ? "started" : now > Date.parse(request.expiresAt) ? "not_executed" : "pending" };
}
