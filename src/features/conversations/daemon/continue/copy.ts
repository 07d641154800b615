// Has an agent's own program copy a conversation. Radar writes no transcript itself.

import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Copying, Forking } from "../../../../agents/forking.ts";
import type { Conversation } from "../../../../agents/kind.ts";
import type { Services } from "../../../../daemon/services.ts";
import { RadarError } from "../../../../model/errors.ts";
import { oneLine } from "../../../../model/words.ts";
import { shellQuote } from "../../../../system/programs.ts";
import { runShell } from "../../../../system/shell-command.ts";
import { sanitiseLines } from "../../../../terminal/text.ts";
import type { Opening, Runner } from "./open.ts";

const TIMEOUT_MS = 120_000;

async function runAgent(
  { kind, program, before, env }: Runner,
  cwd: string,
  args: readonly string[],
  output: string,
): Promise<void> {
  const command = `exec ${[program, ...before, ...args].map(shellQuote).join(" ")} >${shellQuote(output)}`;
  const ran = await runShell({ command, cwd, env, timeoutMs: TIMEOUT_MS, keptBytes: 2000 });
  if (ran.status === 0) return;
  const how = ran.stopped ? "took over 2 minutes, and was stopped" : `ended with status ${ran.status}`;
  const said = sanitiseLines(ran.output).trim();
  throw new RadarError(
    "cannot_fork",
    `${kind.name} could not copy the conversation: it ${how}. An older version may need updating.${said && ` Its output:\n${said}`}`,
  );
}

export async function copyConversation(
  { lanes, scratch }: Services,
  runner: Runner,
  forking: Forking,
  source: Conversation,
  { cwd, title }: { cwd: string; title: string },
): Promise<Required<Pick<Opening, "id" | "undo">>> {
  const { kind, env, args } = runner;
  async function withFolder<T>(job: (copying: Copying) => Promise<T>): Promise<T> {
    const folder = await mkdtemp(join(scratch(), "fork-"));
    const output = join(folder, "output");
    const run = async (words: readonly string[], variables = {}): Promise<string> => {
      await runAgent({ ...runner, env: { ...env, ...variables } }, cwd, words, output);
      return output;
    };
    return job({ source, cwd, env, args, title: oneLine(title, 100), folder, run }).finally(() =>
      rm(folder, { recursive: true, force: true }),
    );
  }
  // One at a time in a directory, as a kind may know its copy only as the new file there.
  const id = await lanes.run(`copy to ${cwd}`, () => withFolder(forking.copy));
  const exists = (): boolean => !!id && !!kind.transcripts?.find(id, env);
  if (!exists())
    throw new RadarError(
      "cannot_fork",
      `${kind.name} saved no copy of the conversation. An older version may need updating.`,
    );
  return {
    id,
    async undo() {
      await withFolder(async (copying) => forking.discard?.(id, copying)).catch(() => {});
      if (exists())
        throw new RadarError("cannot_fork", `The copy (${id}) stays among the conversations of ${kind.name}.`);
    },
  };
}
