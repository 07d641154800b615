// A scratch home with transcripts in it, and a ledger that is read in this process.
import { appendFileSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { homesIn } from "../../src/features/conversations/homes.ts";
import { runJob } from "../../src/features/usage/ledger/job.ts";
import { layOut } from "../support/transcripts.ts";

const recorded = (path) => fileURLToPath(new URL(path, import.meta.url));

/** What the mock model served to the real agents in the recordings, of the requests that they kept. */
export const SERVED = {
  claude: { input: 20_416, cache_read: 404_160, cache_write: 61_248, output: 4597 + 1158 },
  codex: { input: 16_342, cache_read: 323_420, cache_write: 0, output: 3884 + 982 },
  gemini: { input: 13_733, cache_read: 267_330, cache_write: 0, output: 4066 + 1253 },
  opencode: { input: 14_022, cache_read: 270_220, cache_write: 0, output: 4644 + 1542 },
  pi: { input: 12_657, cache_read: 246_570, cache_write: 0, output: 3714 + 1137 },
};

/** Each has tool calls, a compaction, a rewind, a resume and a fork, and all but Pi a subagent. */
export function layOutRecordings(home) {
  layOut(recorded("home"), home);
  layOut(recorded("../kinds/recordings/opencode/homes/turns"), home);
}

export function append(path, ...records) {
  mkdirSync(dirname(path), { recursive: true });
  appendFileSync(path, records.map((record) => `${JSON.stringify(record)}\n`).join(""));
}

export function scratchLedger() {
  const home = mkdtempSync(join(tmpdir(), "radar-usage-"));
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  const stateDir = join(home, "state");
  const ask = async ({ prices = {}, ...question } = {}) => {
    const job = { stateDir, prices, homes: homesIn([{ HOME: home }]), question: { by: "day", names: {}, ...question } };
    return (await runJob(job, "test")).report;
  };
  return { home, stateDir, ask };
}

export const byKey = ({ rows }) => Object.fromEntries(rows.map((row) => [row.key, row]));

let serial = 0;

/** A reply as Claude Code records it. */
export function reply(at, usage = {}, { model = "claude-sonnet-4-5", id = `msg_${++serial}`, ...rest } = {}) {
  const message = { id, model, content: [], usage: { input_tokens: 1000, output_tokens: 100, ...usage } };
  return { type: "assistant", timestamp: new Date(at).toISOString(), cwd: "/work", message, ...rest };
}

/** Claude Code's running total after so many of those replies. */
export function costState(startTime, replies, costUSD, model = "claude-sonnet-4-5") {
  const modelUsage = { [model]: { inputTokens: 1000 * replies, outputTokens: 100 * replies, costUSD } };
  return { type: "cost-state", totalCostUSD: costUSD, startTime, modelUsage, hasUnknownModelCost: false };
}
