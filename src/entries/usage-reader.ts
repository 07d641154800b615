// Reads transcripts into the ledger of usage, and exits. The daemon starts it, and gives it its job on standard input.

import { readFileSync } from "node:fs";
import { runJob } from "../features/usage/ledger/job.ts";
import type { Job } from "../features/usage/ledger/reader.ts";
import { codeOf, messageOf } from "../model/errors.ts";
import { currentBuild } from "../system/build.ts";

export async function runUsageReader(): Promise<void> {
  const job = JSON.parse(readFileSync(0, "utf8")) as Job;
  const outcome = await runJob(job, String(currentBuild().built_at)).catch((error: unknown) => ({
    error: { code: codeOf(error) ?? "internal", message: messageOf(error) },
  }));
  process.stdout.write(JSON.stringify(outcome));
}
