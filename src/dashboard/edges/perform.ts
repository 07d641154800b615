// Carries out effects, and turns what comes of them into events.
import type { Client } from "../../client/client.ts";
import { codeOf, messageOf, RadarError } from "../../model/errors.ts";
import type { TerminalSession } from "../../terminal/session.ts";
import type { Dashboard, Effect, Step } from "../state.ts";
import type { Link } from "./link.ts";
import { log } from "./log.ts";
import { findProjects, openTerminal, runEditor, runRadar } from "./programs.ts";
import { showView } from "./view.ts";

export interface Edges {
  terminal: TerminalSession;
  link: Link;
  state(): Dashboard;
  apply(change: (state: Dashboard) => Step): void;
  holdInput(until: Promise<void>): void;
  lend<T>(use: () => Promise<T>): Promise<T>;
  /** The commands that are running, each to be stopped once it is no longer wanted. */
  commands: Set<{ wanted(state: Dashboard): boolean; stop(): void }>;
  /** Aborting it ends the dashboard. */
  ending: AbortController;
}

export function perform(effect: Effect, edges: Edges): void {
  const { terminal, link, apply, lend, ending } = edges;
  const { config, options, caller, home, cwd, agents } = edges.state();
  const client = (): Client => {
    if (link.client) return link.client;
    throw new RadarError("offline", "The daemon cannot be reached, so nothing was sent.");
  };
  function settle<T>(work: () => Promise<T>, next: { onDone?(state: Dashboard, value: T): Step; onFailed?(state: Dashboard, error: RadarError): Step }): void {
    new Promise<T>((resolve) => resolve(work())).then(
      (value) => apply((state) => next.onDone?.(state, value) ?? [state]),
      (error) => apply((state) => next.onFailed?.(state, new RadarError(codeOf(error) ?? "internal", messageOf(error))) ?? [state]),
    );
  }

  switch (effect.type) {
    case "ask":
      log("debug", `asked ${effect.method}`);
      return settle(() => client().call(effect.method, effect.params as never) as Promise<never>, effect);
    case "view":
      log("debug", `view of ${Object.values(effect.target)}`);
      return settle(() => showView(effect, { client, lend, inPopup: !!options.popup && !!caller?.tmux, signal: ending.signal }), effect);
    case "edit":
      return settle(() => lend(() => runEditor(effect.what)), effect);
    case "terminal":
      return settle(() => openTerminal(config.tui, effect.argv), effect);
    case "commands":
      return edges.holdInput(import("../../commands/table.ts").then(({ COMMANDS }) => apply((state) => effect.onDone(state, COMMANDS))));
    case "projects":
      return settle(() => findProjects(config.tui, home, cwd, [...new Set([...agents.values()].map((agent) => agent.cwd))]), effect);
    case "later":
      return settle(() => new Promise<undefined>((resolve) => setTimeout(resolve, effect.afterMs).unref()), effect);
    case "command": {
      const run = async (): Promise<void> => {
        const { stop, done } = runRadar(effect.args, effect.onTerminal, (text, status) => apply((state) => effect.onOutput(state, { text, status })));
        const command = { wanted: effect.wanted, stop };
        edges.commands.add(command);
        await done;
        edges.commands.delete(command);
      };
      return settle(() => (effect.onTerminal ? lend(run) : run()), {});
    }
    case "reconnect":
      return settle(() => link.open(), {});
    case "notify":
      return terminal.send(effect.sequence);
    case "log":
      return log(effect.level, effect.text);
    case "suspend":
      return terminal.suspend();
    case "quit":
      return ending.abort();
  }
}
