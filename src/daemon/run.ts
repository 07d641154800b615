// The daemon's life: take the lock, catch up, serve, and stop without touching an agent.

import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { KINDS } from "../agents/kinds.ts";
import type { StartReport } from "../client/start-daemon.ts";
import { chosenBackend } from "../config/backend.ts";
import { Notifier } from "../features/attention/daemon/notifier.ts";
import { harnessProblems } from "../features/harnesses/words.ts";
import { publisherMethods } from "../features/registry/daemon/methods.ts";
import { codeOf, messageOf, RadarError } from "../model/errors.ts";
import { findTmux } from "../mux/tmux/install.ts";
import { PROTOCOL } from "../protocol/framing.ts";
import type { Decoded } from "../protocol/request.ts";
import { installAssets } from "../setup/assets.ts";
import { isDamage } from "../store/damage.ts";
import { openDatabase } from "../store/database.ts";
import { currentBuild } from "../system/build.ts";
import { ensurePrivateFolder, socketFolder, writeAtomically } from "../system/files.ts";
import { loginEnvironment } from "../system/login-shell.ts";
import { resolvePaths } from "../system/paths.ts";
import { findProgram } from "../system/programs.ts";
import { isSupervised } from "../system/service-manager.ts";
import { createFeatures } from "./features.ts";
import { createJobs, forgetOldVisitors, leftoversIn } from "./jobs.ts";
import { asRadar } from "./lifecycle/operations.ts";
import { log, logFault, onFault } from "./log.ts";
import { outlastShortages } from "./relief.ts";
import { agentMethods } from "./server/agent-methods.ts";
import { askerFor } from "./server/askers.ts";
import { Connection } from "./server/connection.ts";
import type { Call, Handlers, Jobs } from "./server/handlers.ts";
import { Listener } from "./server/listener.ts";
import { placeMethods } from "./server/place-methods.ts";
import { setAsideNotices } from "./set-aside.ts";

/** How long the first client waits for a slow server to be read. */
const CATCH_UP_MS = 1500;
/** How long a stop waits for operations in flight. */
const DRAIN_MS = 8000;
const HOUSEKEEPING_MS = 2000;

async function installedKinds(): Promise<{ kinds: string[] }> {
  const { PATH } = await loginEnvironment(homedir());
  return {
    kinds: KINDS.filter(({ programs }) => programs.some((program) => findProgram(program, PATH))).map(
      ({ name }) => name,
    ),
  };
}

/** What the last daemon left half done. */
function resumeAfterRestart({ fleet, queue }: Jobs): void {
  for (const record of fleet.all()) {
    // Cut off in the middle of a stop, which did not take.
    if (record.run && record.stopped) fleet.apply(record, { type: "stop-failed" });
    else fleet.refresh(record);
  }
  queue.setOpen(true);
}

async function serve(): Promise<void> {
  const paths = resolvePaths();
  const build = currentBuild();
  const tmux = chosenBackend() === "tmux" ? findTmux().path : "tmux";
  socketFolder(paths);
  ensurePrivateFolder(paths.stateDir);
  const call: Jobs["call"] = async (method, params, { id = randomUUID(), signal, asker = asRadar(null) } = {}) =>
    dispatch({ id, method, params } as Decoded, { closed: signal ?? new AbortController().signal }, asker) as never;
  const db = openDatabase(paths.store, true);
  const setAside = setAsideNotices(paths.store, db);
  const jobs = createJobs(paths, db, tmux, call);
  const { observer, settings, fleet, queue, registry, joiner, bus, publisher } = jobs;
  const sweepLeftovers = leftoversIn(jobs.scratch(), jobs);
  installAssets(paths);
  const { features, methods, route } = createFeatures(jobs);
  jobs.features.push(...features);

  publisher.follow(fleet, jobs.viewOf);
  observer.onListed = () => {
    publisher.setServers(observer.servers.all().map((server) => server.view()));
    joiner.refreshSoon();
    for (const feature of features) feature.listed?.();
  };
  settings.onChange = () => {
    observer.reconfigure();
    for (const feature of features) feature.reload?.();
  };

  let stopping: Promise<void> | null = null;
  /** `hold`: reconnecting clients are to leave it stopped. */
  const stop = (hold: boolean): void => {
    stopping ??= (async () => {
      queue.setOpen(false);
      const closing = features.map((feature) => feature.close?.());
      await Promise.race([
        Promise.allSettled([...closing, jobs.operations.idle(), jobs.lanes.idle()]),
        sleep(DRAIN_MS),
      ]);
      // Lets the last replies out.
      await sleep(10);
      listener.socket.release();
      bus.release();
      registry.flush();
      observer.close();
      if (hold && existsSync(paths.stateDir)) writeAtomically(paths.daemonRecord, '{"stopped":true}\n');
      log("daemon stopped");
    })().finally(() => process.exit(0));
  };

  const handlers: Handlers = {
    ...agentMethods(jobs),
    ...placeMethods(jobs),
    ...publisherMethods(jobs),
    ...methods,
    "radar.hello": () => ({
      protocol: PROTOCOL,
      ...build,
      pid: process.pid,
      socket: listener.socket.path,
      state_dir: paths.stateDir,
      problems: [...setAside, ...settings.problems, ...jobs.observer.problems()],
      supervised: isSupervised(),
    }),
    "radar.snapshot": () => publisher.snapshot(),
    "radar.subscribe": (_params, { id, connection }) => {
      if (!(connection instanceof Connection) || connection.subscription !== null)
        throw new RadarError("refused", "This connection is already subscribed.");
      connection.subscription = id;
      connection.onDrain = () => publisher.drained(connection);
      connection.closed.addEventListener("abort", () => publisher.unsubscribe(connection));
      // After the reply.
      setImmediate(() => connection.closed.aborted || publisher.subscribe(connection));
      return {};
    },
    "radar.kinds": installedKinds,
    "radar.daemon.reload": async () => {
      settings.reload();
      return { problems: [...settings.problems, ...harnessProblems(await call("radar.harness.list", {}))] };
    },
    "radar.daemon.stop": ({ replace }) => {
      stop(!replace);
      return {};
    },
  };
  const dispatch = (
    { id, method, params, from }: Decoded,
    connection: Call["connection"],
    known?: Call["asker"],
  ): unknown => {
    if (stopping && method !== "radar.hello" && method !== "radar.daemon.stop")
      throw new RadarError("busy", "The daemon is stopping. Try again.");
    const request = { id, method, params, connection, asker: known ?? askerFor(jobs, method, params, from) };
    return route(request) ?? (handlers[method] as (params: object, call: Call) => unknown)(params, request);
  };
  const listener = new Listener(paths, (socket) => new Connection(socket, dispatch));

  const rebind = (): void => {
    if (stopping || listener.socket.path === "") return;
    listener.ensureBound().catch((error) => logFault("the socket could not be bound again", error));
  };
  listener.onLost = rebind;

  for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => stop(true));
  process.on("SIGHUP", () => (process.stderr.isTTY ? stop(true) : settings.reload()));
  process.on("unhandledRejection", (error) => logFault("unhandled fault", error));

  outlastShortages(jobs, rebind);
  // The next daemon sets it aside.
  onFault((error) => isDamage(error) && stop(false));

  await Promise.race([observer.start(), sleep(CATCH_UP_MS)]);
  new Notifier(jobs, jobs.viewOf, (event) => publisher.broadcast(event));
  resumeAfterRestart(jobs);
  joiner.rejoin(registry.all());
  await bus.ensureBound(jobs.scratch);
  for (const feature of features) await feature.start?.();
  await listener.ensureBound();
  sweepLeftovers();
  log("daemon started", { pid: process.pid, version: build.version });

  setInterval(() => {
    // With its store deleted it holds no lock, and nothing that it writes is kept.
    if (!existsSync(paths.store)) stop(false);
    if (stopping) return;
    settings.tick();
    publisher.setSection("problems", [...setAside, ...settings.problems, ...jobs.observer.problems()]);
    registry.sweep();
    for (const feature of features) feature.tick?.();
    forgetOldVisitors(jobs);
    void bus.ensureBound(jobs.scratch);
    if (settings.config.recovery.auto_start) jobs.starter.recoverUnasked();
    rebind();
    sweepLeftovers();
  }, HOUSEKEEPING_MS);
}

/** Resolves once the daemon is serving. A client that spawned it is told so, or told why not. */
export async function runDaemon(): Promise<void> {
  const tell = (report: StartReport): Promise<unknown> =>
    new Promise((resolve) => (process.send ? process.send(report, resolve) : resolve(null)));
  try {
    await serve();
    await tell({});
  } catch (error) {
    if (!process.send) throw error;
    await tell({ error: { code: codeOf(error) ?? "daemon_failed", message: messageOf(error) } });
    process.exit(1);
  }
}
