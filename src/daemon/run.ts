// The daemon's life: take the lock, catch up, serve, and stop without touching an agent.

import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { KINDS } from "../agents/kinds.ts";
import { refuseIfStopped, UNLESS_STOPPED_VARIABLE } from "../client/daemon-record.ts";
import type { StartReport } from "../client/start-daemon.ts";
import { chosenBackend } from "../config/backend.ts";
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
import { currentPlatform } from "../system/processes/platform.ts";
import { findProgram } from "../system/programs.ts";
import { isSupervised } from "../system/service-manager.ts";
import type { Call, Feature, Handlers, LocalCall } from "./feature.ts";
import { log, logFault, onFault } from "./log.ts";
import { asRadar, type Principal } from "./operations/operations.ts";
import { createRuntime, leftoversIn, pruneAdoptedAgents, type Runtime } from "./runtime.ts";
import { createScreens } from "./screens/index.ts";
import { agentMethods } from "./server/agent-methods.ts";
import { askerFor } from "./server/askers.ts";
import { Connection, type Dispatcher } from "./server/connection.ts";
import { dispatch } from "./server/dispatch.ts";
import { Listener } from "./server/listener.ts";
import { placeMethods } from "./server/place-methods.ts";
import { createServices, type FeatureFactory, type Services } from "./services.ts";
import { setAsideNotices } from "./set-aside.ts";
import { recoverFromShortages } from "./shortage-recovery.ts";

/** How long the first client waits for a slow server to be read. */
const CATCH_UP_MS = 1500;
/** How long a stop waits for operations in flight. */
const DRAIN_MS = 8000;
const HOUSEKEEPING_MS = 2000;

async function installedKinds(): Promise<{ kinds: string[] }> {
  const { PATH } = await loginEnvironment(homedir());
  const found = KINDS.filter(({ programs }) => programs.some((program) => findProgram(program, PATH)));
  return { kinds: found.map(({ name }) => name) };
}

/** What the last daemon left half done. */
function resumeAfterRestart({ fleet, queue }: Runtime): void {
  for (const record of fleet.all()) {
    // Cut off in the middle of a stop, which did not take.
    if (record.run && record.stopped) fleet.apply(record, { type: "stop-failed" });
    else fleet.refresh(record);
  }
  queue.setOpen(true);
}

async function serve(methods: Services["methods"], factories: readonly FeatureFactory[]): Promise<void> {
  const paths = resolvePaths();
  const build = currentBuild();
  const tmux = chosenBackend() === "tmux" ? findTmux().path : "tmux";
  socketFolder(paths);
  ensurePrivateFolder(paths.stateDir);
  const call: LocalCall = async (method, params, { id = randomUUID(), signal, principal = asRadar(null) } = {}) =>
    answer({ id, method, params }, { closed: signal ?? new AbortController().signal }, principal) as never;
  const db = openDatabase(paths.store, true);
  if (process.env[UNLESS_STOPPED_VARIABLE]) refuseIfStopped(paths);
  delete process.env[UNLESS_STOPPED_VARIABLE];
  const setAside = setAsideNotices(paths.store, db);
  const features: Feature[] = [];
  const runtime = createRuntime(paths, db, tmux, currentPlatform(), features);
  const { observer, settings, fleet, queue, publisher } = runtime;
  const sweepLeftovers = leftoversIn(runtime.scratch(), runtime);
  const problems = (): string[] => [...setAside, ...settings.problems, ...observer.problems()];
  installAssets(paths);
  const services = createServices(runtime, { db, methods, call });
  features.push(createScreens(runtime), services.turns);
  for (const create of factories) features.push(create(services));
  publisher.follow(fleet, runtime.viewOf);

  let stopping: Promise<void> | null = null;
  /** `hold`: reconnecting clients are to leave it stopped. */
  const stop = (hold: boolean): void => {
    stopping ??= (async () => {
      queue.setOpen(false);
      const closing = features.map((feature) => feature.close?.());
      await Promise.race([
        Promise.allSettled([...closing, runtime.operations.idle(), runtime.lanes.idle()]),
        services.clock.sleep(DRAIN_MS),
      ]);
      // Lets the last replies out.
      await services.clock.sleep(10);
      listener.socket.release();
      for (const feature of features) feature.closed?.();
      observer.close();
      if (hold && existsSync(paths.stateDir)) writeAtomically(paths.daemonRecord, '{"stopped":true}\n');
      log("daemon stopped");
    })().finally(() => process.exit(0));
  };

  const handlers: Partial<Handlers> = {
    ...agentMethods(runtime),
    ...placeMethods(runtime),
    ...Object.assign({}, ...features.map((feature) => feature.methods)),
    "radar.hello": () => ({
      protocol: PROTOCOL,
      ...build,
      pid: process.pid,
      socket: listener.socket.path,
      state_dir: paths.stateDir,
      problems: problems(),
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
    "radar.directory": async ({ path }) => (await import("./lifecycle/directory.ts")).describeDirectory(path),
    "radar.daemon.reload": async () => {
      settings.reload();
      const theirs = await Promise.all(features.map((feature) => feature.problems?.() ?? []));
      return { problems: [...settings.problems, ...theirs.flat()] };
    },
    "radar.daemon.stop": ({ replace }) => {
      stop(!replace);
      return {};
    },
  };
  const answer = ({ id, method, params }: Decoded, connection: Call["connection"], principal: Principal): unknown => {
    if (stopping && method !== "radar.hello" && method !== "radar.daemon.stop")
      throw new RadarError("busy", "The daemon is stopping. Try again.");
    return dispatch(features, handlers, { id, method, params, declared: methods[method], connection, principal });
  };
  const dispatcher: Dispatcher = {
    methods,
    dispatch(request, connection) {
      const principal: Principal = connection.principal ?? {
        access: connection.access,
        who: askerFor(runtime, request),
      };
      principal.admit?.(request.method, request.params);
      return answer(request, connection, principal);
    },
  };
  const rebind = (): void => {
    if (stopping || listener.socket.path === "") return;
    listener.ensureBound().catch((error) => logFault("the socket could not be bound again", error));
  };
  // Only the user can open the socket.
  const listener: Listener = new Listener(paths, (socket) => new Connection(socket, dispatcher, "admin"), rebind);

  for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => stop(true));
  process.on("SIGHUP", () => (process.stderr.isTTY ? stop(true) : settings.reload()));
  process.on("unhandledRejection", (error) => logFault("unhandled fault", error));

  recoverFromShortages(runtime, rebind);
  // The next daemon sets it aside.
  onFault((error) => isDamage(error) && stop(false));

  await Promise.race([observer.start(), services.clock.sleep(CATCH_UP_MS)]);
  resumeAfterRestart(runtime);
  for (const feature of features) await feature.start?.();
  await listener.ensureBound();
  sweepLeftovers();
  log("daemon started", { pid: process.pid, version: build.version });

  setInterval(() => {
    // With its store deleted it holds no lock, and nothing that it writes is kept.
    if (!existsSync(paths.store)) stop(false);
    if (stopping) return;
    settings.tick();
    publisher.setSection("problems", problems());
    for (const feature of features) feature.tick?.();
    pruneAdoptedAgents(runtime);
    if (settings.config.recovery.auto_start) runtime.starter.recoverUnasked();
    rebind();
    sweepLeftovers();
  }, HOUSEKEEPING_MS);
}

/** Resolves once the daemon is serving. A client that spawned it is told so, or told why not. */
export async function runDaemon(...served: Parameters<typeof serve>): Promise<void> {
  const tell = (report: StartReport): Promise<unknown> =>
    new Promise((resolve) => (process.send ? process.send(report, resolve) : resolve(null)));
  try {
    await serve(...served);
    await tell({});
  } catch (error) {
    if (!process.send) throw error;
    await tell({ error: { code: codeOf(error) ?? "daemon_failed", message: messageOf(error) } });
    process.exit(1);
  }
}
