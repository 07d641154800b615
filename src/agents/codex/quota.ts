// Codex writes its quota into each `token_count` event of a rollout.
import { statSync } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { type QuotaReading, windowFrom } from "../../model/quota.ts";
import { attempt, parseJson } from "../../model/values.ts";
import { readRange } from "../../system/files.ts";
import { field, textAt, timeAt } from "../json.ts";
import type { QuotaReader } from "../quota.ts";
import { isRollout } from "./rollouts.ts";
import { codexHome } from "./settings.ts";

/** The end of a rollout nearly always has one. The longer read gets past a tool's large output. */
const TAIL_BYTES = [32 << 10, 1 << 20];
const MAX_FILES = 20;
/** `sessions/YEAR/MONTH/DAY`. A resumed conversation goes on in the folder of its first day. */
const DEPTH = 3;
/** The limit that all models share. */
const SHARED_LIMIT = "codex";

function readingsIn(text: string): QuotaReading[] {
  const latest = new Map<string | null, { said: string; reading: QuotaReading }>();
  for (const line of text.split("\n")) {
    const record = line.includes('"rate_limits"') ? parseJson(line) : null;
    const [payload, at] = [field(record, "payload"), timeAt(record, "timestamp")];
    if (textAt(payload, "type") !== "token_count" || Number.isNaN(at)) continue;
    const limits = field(payload, "rate_limits");
    const id = textAt(limits, "limit_id");
    const scope = id === SHARED_LIMIT ? null : id;
    const windows = ["primary", "secondary"].flatMap((name) => {
      const [minutes, percent, resetsAtSeconds] = ["window_minutes", "used_percent", "resets_at"].map((key) =>
        field(limits, name, key),
      );
      return windowFrom({ scope, minutes, percent, resetsAtSeconds }, at);
    });
    // It repeats the event after Esc, an error or a compaction, when it has heard nothing new.
    const said = JSON.stringify([windows, field(payload, "info", "total_token_usage")]);
    if (windows.length > 0 && latest.get(scope)?.said !== said) latest.set(scope, { said, reading: { at, windows } });
  }
  return [...latest.values()].map(({ reading }) => reading);
}

function inFile(path: string): QuotaReading[] {
  const size = attempt(() => statSync(path).size) ?? 0;
  for (const bytes of TAIL_BYTES) {
    const length = Math.min(bytes, size);
    const readings = readingsIn(attempt(() => readRange(path, size - length, length).toString()) ?? "");
    if (readings.length > 0 || length === size) return readings;
  }
  return [];
}

async function writtenSince(folder: string, depth: number, since: number): Promise<{ path: string; at: number }[]> {
  const paths = (await readdir(folder).catch(() => [])).map((name) => join(folder, name));
  const found: { path: string; at: number }[][] = [];
  if (depth > 0) for (const path of paths) found.push(await writtenSince(path, depth - 1, since));
  const timed = async (path: string) => ({ path, at: (await stat(path).catch(() => null))?.mtimeMs ?? 0 });
  if (depth === 0) found.push(await Promise.all(paths.filter(isRollout).map(timed)));
  return found.flat().filter(({ at }) => at > since);
}

export const reader: QuotaReader = {
  saved: {
    inFile,
    async newest(env, since) {
      const files = await writtenSince(join(codexHome(env), "sessions"), DEPTH, since);
      const latestFirst = files.sort((a, b) => b.at - a.at);
      return latestFirst.slice(0, MAX_FILES).map(({ path }) => path);
    },
  },
};
