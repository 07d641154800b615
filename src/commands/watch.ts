// `radar ls --watch`: the compact list, kept current in a spare pane.

import { applyPush, EMPTY_FLEET } from "../client/fleet.ts";
import { follow } from "../client/follow.ts";
import { statusOf } from "../model/status.ts";
import type { Agent } from "../protocol/views.ts";
import { clip, sanitise } from "../terminal/text.ts";
import type { Context } from "./command.ts";
import { type FleetRow, fleetLines, redrawMs } from "./format/fleet-lines.ts";

const GATHER_MS = 50;
const PIPE_COLUMNS = 200;
// Drawn over the last frame, with the cursor hidden and wrapping off only meanwhile: a kill leaves nothing to undo.
const [BEGIN, END] = ["\x1b[?25l\x1b[?7l\x1b[H", "\x1b[J\x1b[?7h\x1b[?25h"];

function rowOf(agent: Agent): FleetRow {
  const { name, model, created_at, exit, detail, state } = agent;
  const activity = agent.stale ? "stale" : state === "waiting" ? `waiting ${detail ?? ""}` : detail;
  return {
    agent_id: name,
    model,
    status: statusOf(agent),
    started_at: created_at,
    ended_at: exit?.at ?? null,
    activity,
    usage: agent.usage,
    context: agent.context,
  };
}

/** It never returns. Into a pipe, or as JSON, it prints the list again at each change. */
export async function watchFleet({ daemon, emit, note }: Context): Promise<null> {
  // A daemon that cannot start is an error here, not something to wait for.
  if (daemon.scoped) await daemon.call("radar.snapshot", {});
  (await daemon.client()).close();
  const { stdout } = process;
  let fleet = EMPTY_FLEET;
  let [problem, printed, printing] = ["", "", false];
  let gathering = false;
  let ticking: NodeJS.Timeout | undefined;

  function frame(rows: FleetRow[]): string {
    const [columns, lines] = [stdout.columns ?? PIPE_COLUMNS, (stdout.rows ?? Number.POSITIVE_INFINITY) - 1];
    const list = fleetLines(rows, { columns: columns - 1, lines, now: Date.now() }).map(({ text }) => text);
    const shown = problem || list.length === 0 ? [clip(problem || "No agent is running.", columns - 1)] : list;
    return stdout.isTTY ? BEGIN + shown.join("\x1b[K\n") + END : `${shown.join("\n")}\n`;
  }

  function draw(): void {
    gathering = false;
    // A reader that has fallen behind gets the latest list, and none of those between.
    if (printing) return void drawSoon();
    const json = { agents: [...fleet.agents.values()].filter(({ host }) => !daemon.scoped || host === daemon.host) };
    const rows = json.agents.map(rowOf).filter(({ status }) => status !== "stopped");
    const digest = JSON.stringify([problem, rows]);
    if (!stdout.isTTY && (digest === printed || problem)) return;
    [printed, printing] = [digest, true];
    void emit({ json, text: frame(rows) }).then(() => {
      printing = false;
    });
    clearTimeout(ticking);
    const ms = redrawMs(rows);
    if (ms !== null && stdout.isTTY) ticking = setTimeout(drawSoon, ms);
  }

  function drawSoon(): void {
    if (!gathering) setTimeout(draw, GATHER_MS);
    gathering = true;
  }

  stdout.on("resize", drawSoon);
  await follow(
    {
      onPush(push) {
        if (push.type !== "snapshot" && push.type !== "changes") return;
        fleet = applyPush(fleet, push);
        problem = "";
        drawSoon();
      },
      onDown({ message }) {
        if (!problem && !stdout.isTTY) note(`${message} Waiting for it to come back.`);
        problem = sanitise(message);
        drawSoon();
      },
    },
    new AbortController().signal,
  );
  return null;
}
