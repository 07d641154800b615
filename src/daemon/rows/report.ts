// The file of `radar agent explain --save`: an agent's screen and the evidence for its state, fit to show to others.

import { basename } from "node:path";
import { kindNamed } from "../../agents/kinds.ts";
import { versionOf } from "../../agents/version.ts";
import { type AgentRecord, workerOf } from "../../model/agent.ts";
import { censorFor, censorWords } from "../../model/censor.ts";
import { likelySecrets } from "../../model/credentials.ts";
import { RadarError } from "../../model/errors.ts";
import { savedText, stylesOf } from "../../model/screen/saved.ts";
import type { Screen } from "../../model/screen/types.ts";
import type { Explanation } from "../../protocol/views.ts";
import { currentBuild } from "../../system/build.ts";
import { findProgram } from "../../system/programs.ts";
import type { Core } from "../core.ts";

/** An agent that has ended has a last screen, but no variables by which to mask it. */
async function screenOf(record: AgentRecord, { observer }: Core): Promise<Screen> {
  const tracker = observer.trackerOf(record);
  const pane = tracker?.run.pane;
  const capture = pane && (await tracker.server.mux.look([pane.id], true)).captures.get(pane.id);
  if (capture) return capture.screen();
  throw new RadarError(
    "unresolved",
    `${record.name} is not running in a pane, so it has no screen to save. "radar agent read" prints its last one.`,
  );
}

export async function reportOn(record: AgentRecord, explained: Explanation, core: Core): Promise<string> {
  const screen = await screenOf(record, core);
  const kind = kindNamed(record.recipe.kind);
  const pid = record.run && workerOf(record.run)?.pid;
  const env = (pid && core.observer.processes.environment(pid)) || null;

  // A wrapper may take `--version` for anything, so only the agent's own program is asked.
  const { program } = record.recipe;
  const path = env && kind.tested && kind.programs.includes(basename(program)) && findProgram(program, env.PATH);
  const version = (path && (await versionOf(path, env))) || null;

  const known = (text: string): string => core.fleet.store.censored(record.id, text);
  const shown = [screen.title, ...screen.lines, JSON.stringify(explained)].join("\n");
  const likely = censorFor(likelySecrets(env ?? {}, known(shown)));
  const mask = (text: string): string => likely?.(known(text)) ?? known(text);
  const masked = { title: mask(screen.title), lines: mask(screen.lines.join("\n")).split("\n") };
  return savedText(masked, {
    kind: kind.name,
    installed_version: version,
    tested_version: kind.tested ?? null,
    radar: currentBuild().version,
    ...censorWords(explained, mask),
    ...stylesOf(screen),
  });
}
