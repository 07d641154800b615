// The dashboard's edges: the terminal, the daemon and the clock. Every decision is in update/ and view/.
import { constants, homedir } from "node:os";
import type { Client } from "../client/client.ts";
import { follow } from "../client/follow.ts";
import { TerminalSession, terminalSize } from "../terminal/session.ts";
import type { Effect, Event } from "./events.ts";
import { send } from "./requests.ts";
import { type Dashboard, type DashboardOptions, initialState } from "./state.ts";
import { update } from "./update/update.ts";
import { draw } from "./view/draw.ts";
import { animate, type Drawing } from "./view/motion.ts";

/**
 * Resolves once the user has quit, or a signal has ended it and set `process.exitCode`. Rejects on a crash.
 * Either way, the terminal has been restored by then.
 */
export async function runDashboard(options: DashboardOptions): Promise<void> {
  const ending = new AbortController();
  const { signal } = ending;
  const ended = new Promise((resolve) => signal.addEventListener("abort", resolve));
  const crashes: unknown[] = [];
  const onCrash = (error: unknown): void => {
    crashes.push(error);
    ending.abort();
  };

  let state: Dashboard = initialState(options, { size: terminalSize(), home: homedir(), cwd: currentDirectory() });
  const inPopup = state.popup && Boolean(process.env.TMUX);
  let client: Client | null = null;
  let drawing: Drawing | null = null;
  let paintQueued = false;
  let redraw: NodeJS.Timeout | undefined;
  let lent: Promise<void> = Promise.resolve();

  const terminal = new TerminalSession({
    onInput: dispatch,
    onResize: (size) => dispatch({ type: "resized", size }),
    onEnd: (name) => {
      process.exitCode = 128 + constants.signals[name];
      ending.abort();
    },
  });

  function dispatch(event: Event): void {
    if (signal.aborted) return;
    const [next, ...effects] = update(state, event);
    state = next;
    drawing = null;
    // One frame for however many events have arrived together.
    if (!paintQueued) setImmediate(paint);
    paintQueued = true;
    for (const effect of effects) perform(effect);
  }

  function paint(): void {
    paintQueued = false;
    clearTimeout(redraw);
    if (signal.aborted || !terminal.visible) return;
    const now = Date.now();
    if (!drawing || now >= drawing.expiresAt) drawing = draw(state, now);
    const { frame, changesAt } = animate(drawing, now);
    terminal.show(frame);
    if (Number.isFinite(changesAt)) redraw = setTimeout(paint, changesAt - now);
  }

  function lendTerminal(use: () => Promise<void>): Promise<void> {
    if (!signal.aborted) lent = terminal.lend(use);
    return lent;
  }

  function perform(effect: Effect): void {
    switch (effect.type) {
      case "quit":
        ending.abort();
        break;
      case "suspend":
        terminal.suspend();
        break;
      case "notify":
        terminal.send(effect.sequence);
        break;
      case "expire":
        setTimeout(dispatch, effect.afterMs, { type: "expired", message: effect.message }).unref();
        break;
      default:
        void send(effect, { client, inPopup, dispatch, lendTerminal, signal });
    }
  }

  process.on("uncaughtException", onCrash);
  try {
    paint();
    const onConnected = (connected: Client): void => {
      client = connected;
    };
    const onDown = (error: Error): void => {
      client = null;
      dispatch({ type: "disconnected", cause: error.message });
    };
    follow({ onConnected, onPush: dispatch, onDown }, signal).catch(onCrash);
    await ended;
  } finally {
    clearTimeout(redraw);
    terminal.close();
    // An attached tmux client has been told to leave, and has its own restoring to do.
    await lent.catch(() => {});
    process.off("uncaughtException", onCrash);
  }
  if (crashes.length > 0) throw crashes[0];
}

function currentDirectory(): string {
  try {
    return process.cwd();
  } catch {
    // It has been deleted, as a finished worktree often is.
    return homedir();
  }
}
