// The dashboard's loop: events in, one frame out. Every decision is in update/ and view/.

import { constants, homedir, hostname, userInfo } from "node:os";
import { setImmediate as nextTurn } from "node:timers/promises";
import { callerPlace } from "../client/caller.ts";
import { CmuxSidebar } from "../client/cmux.ts";
import { loadConfig } from "../config/load.ts";
import { watchFile } from "../config/watch.ts";
import { attempt } from "../model/values.ts";
import { resolvePaths } from "../system/paths.ts";
import { TerminalSession, terminalSize } from "../terminal/session.ts";
import { CORE } from "./core.ts";
import { currentPage } from "./current-page.ts";
import { ChangeBatcher } from "./io/batcher.ts";
import { displayOf } from "./io/display.ts";
import type { Io } from "./io/io.ts";
import { Keeper } from "./io/keeper.ts";
import { Link } from "./io/link.ts";
import { log } from "./io/log.ts";
import { perform } from "./io/perform.ts";
import { Poller } from "./io/poller.ts";
import type { Dashboard, DashboardFeature, DashboardOptions, Scene } from "./state.ts";
import { glyphsAt, nextStepAt } from "./style/motion.ts";
import { initialState } from "./update/initial.ts";
import { type Event, update } from "./update/update.ts";
import { wantsOf } from "./update/wants.ts";
import { draw } from "./view/draw.ts";

/** How long the first frame waits for a fleet to show. */
const FIRST_FRAME_MS = 60;
const SETTINGS_FOLDER_MS = 2000;
/** In a smaller fleet one slow change is only a cold cache, and the next should not wait for it. */
const LARGE_FLEET = 300;

export interface Wiring extends Pick<Io, "loadCommands"> {
  features: readonly DashboardFeature[];
}

/**
 * Resolves once the user has quit, or a signal has ended it and set `process.exitCode`. Rejects on a crash.
 * Either way, the terminal has been restored by then.
 */
export async function runDashboard(options: DashboardOptions, { features, loadCommands }: Wiring): Promise<void> {
  const ending = new AbortController();
  const { signal } = ending;
  const ended = new Promise((resolve) => signal.addEventListener("abort", resolve));
  const crashes: unknown[] = [];
  const onCrash = (error: unknown): void => {
    crashes.push(error);
    ending.abort();
  };

  const { configFile, dashboard: keptIn } = resolvePaths();
  let state = startingState(options, [CORE, ...features], configFile);
  let scene: Scene | null = null;
  let paintQueued = false;
  let held: Event[] | null = null;
  let redraw = setTimeout(paint, FIRST_FRAME_MS);
  let lent: Promise<unknown> = Promise.resolve();

  const io: Io = {
    terminal: new TerminalSession({
      onInput,
      onBackground: (light) => dispatch({ type: "background", light }),
      onResize: (size) => io.apply((current) => [{ ...current, size }]),
      onEnd: (name) => {
        // While an editor or a command has the terminal, Ctrl-c is meant for that.
        if (name === "SIGINT" && !io.terminal.visible && !state.viewing) return;
        process.exitCode = 128 + constants.signals[name];
        ending.abort();
      },
    }),
    link: new Link(dispatch, !options.popup),
    state: () => state,
    apply: (change) => dispatch({ type: "apply", change }),
    holdInput(until) {
      held ??= [];
      until.then(() => {
        const inputs = held ?? [];
        held = null;
        for (const input of inputs) onInput(input);
      }, onCrash);
    },
    lend(use) {
      const lending = signal.aborted ? Promise.reject(signal.reason) : io.terminal.lend(use);
      lent = lending;
      return lending;
    },
    loadCommands,
    commands: new Set(),
    ending,
  };
  const sidebar = options.popup ? null : CmuxSidebar.open("dashboard");
  const poller = new Poller((change) => io.apply((current) => [change(current)]));

  const keeper = new Keeper(keptIn, io);
  const batcher = new ChangeBatcher(handle);

  function onInput(input: Event): void {
    io.link.noteActive();
    keeper.read();
    if (held) held.push(input);
    else dispatch(input);
  }

  function dispatch(event: Event): void {
    if (event.type === "changes" && state.agents.size >= LARGE_FLEET) {
      batcher.add(event);
      return;
    }
    // A key is meant for what is on show. Anything else keeps its place after the changes before it.
    if (!["key", "paste", "mouse"].includes(event.type)) batcher.flush();
    handle(event);
  }

  function handle(event: Event): void {
    if (signal.aborted) return;
    const [next, ...effects] = update(state, event, Date.now());
    if (next.agents !== state.agents || next.source !== state.source)
      sidebar?.show(next.source.status === "current" ? [...next.agents.values()] : []);
    state = next;
    scene = null;
    // One frame for however many events have arrived together.
    if (!paintQueued) setImmediate(settle);
    paintQueued = true;
    for (const effect of effects) perform(effect, io);
  }

  function settle(): void {
    paintQueued = false;
    if (signal.aborted) return;
    paint();
    if (state.source.status === "current") tuneEngine(state);
    keeper.writeSoon();
    const wants = wantsOf(state);
    poller.follow(io.link.client, wants);
    const answers = [...state.answers].filter(([key]) => wants.some((want) => want.key === key));
    if (answers.length < state.answers.size) io.apply((current) => [{ ...current, answers: new Map(answers) }]);
    for (const command of io.commands) if (!command.wanted(state)) command.stop();
  }

  function paint(): void {
    clearTimeout(redraw);
    if (signal.aborted || !io.terminal.visible) return;
    const now = Date.now();
    const { stepMs } = state.theme;
    if (scene && now < scene.clock.changesAt) io.terminal.retouch(glyphsAt(scene.motions, now, stepMs));
    else {
      scene = draw(state, now);
      const { frame, motions } = scene;
      for (const { x, y, glyph } of glyphsAt(motions, now, stepMs)) frame.glyphs[y * frame.width + x] = glyph;
      io.terminal.show(frame);
    }
    const changesAt = Math.min(scene.clock.changesAt, nextStepAt(scene.motions, now, stepMs));
    if (Number.isFinite(changesAt)) redraw = setTimeout(paint, changesAt - now);
  }

  const settings = watchFile(configFile, () => dispatch({ type: "configured", loaded: loadConfig(configFile) }));
  const ensuring = setInterval(settings.ensure, SETTINGS_FOLDER_MS);
  process.on("uncaughtException", onCrash);
  try {
    io.link.open().catch(onCrash);
    // While the daemon answers.
    await nextTurn();
    log("info", `dashboard started, pid ${process.pid}`);
    for (const problem of state.problems) log("warn", problem);
    await ended;
  } finally {
    clearTimeout(redraw);
    clearInterval(ensuring);
    keeper.write();
    poller.follow(null, []);
    for (const command of io.commands) command.stop();
    io.terminal.close();
    // An attached tmux client has been told to leave, and has its own restoring to do.
    await lent.catch(() => {});
    io.link.close();
    await sidebar?.close();
    process.off("uncaughtException", onCrash);
  }
  if (crashes.length > 0) throw crashes[0];
}

let engineFlags = "";

/**
 * Frames die young, and V8 would answer that by growing its nursery to 32 MB. The bare tree of a small fleet also
 * does as well with a tight heap. The first frame does not wait for this.
 */
function tuneEngine(state: Dashboard): void {
  const { agents, details, overlays } = state;
  const isLight = agents.size < LARGE_FLEET && (details.shown ? currentPage(state)?.churns : overlays.length === 0);
  const flags = `--semi-space-growth-factor=1 --${isLight ? "" : "no-"}optimize-for-size`;
  if (flags !== engineFlags) void import("node:v8").then((v8) => v8.setFlagsFromString(flags));
  engineFlags = flags;
}

function startingState(
  options: DashboardOptions,
  features: readonly DashboardFeature[],
  configFile: string,
): Dashboard {
  const identity = process.env.SSH_CONNECTION ? `${userInfo().username}@${hostname()}` : undefined;
  const surroundings = {
    features,
    size: terminalSize(),
    home: homedir(),
    // It may have been deleted, as a finished worktree often is.
    cwd: attempt(() => process.cwd()) ?? homedir(),
    caller: callerPlace(),
    display: displayOf(process.env),
  };
  return initialState({ ...surroundings, options: { identity, ...options }, now: Date.now() }, loadConfig(configFile));
}
