// Carries out effects, and turns what comes of them into events.

import type { Client } from "../../client/client.ts";
import type { Command } from "../../commands/command.ts";
import { codeOf, messageOf, RadarError, relayedError } from "../../model/errors.ts";
import type { TerminalSession } from "../../terminal/session.ts";
import type { Dashboard, Effect, Step } from "../state.ts";
import type { Link } from "./link.ts";
import { log } from "./log.ts";
import { edited, findProjects, openTerminal, runRadar } from "./programs.ts";
import { showView } from "./view.ts";

export interface Io {
  terminal: TerminalSession;
  link: Link;
  state(): Dashboard;
  apply(change: (state: Dashboard) => Step): void;
  holdInput(until: Promise<void>): void;
  lend<T>(use: () => Promise<T>): Promise<T>;
  /** Called when the palette first opens, so that the first frame does not wait for them. */
  loadCommands(): Promise<readonly Command[]>;
  /** The commands that are running, each to be stopped once it is no longer wanted. */
  commands: Set<{ wanted(state: Dashboard): boolean; stop(): void }>;
  /** Aborting it ends the dashboard. */
  ending: AbortController;
}

export function perform(effect: Effect, io: Io): void {
  const { terminal, link, apply, lend, ending } = io;
  const { config, options, caller, home, cwd, agents } = io.state();
  const client = (): Client => {
    if (link.client) return link.client;
    throw new RadarError("offline", "The daemon cannot be reached, so nothing was sent.");
  };
  function settle<T>(
    work: () => Promise<T>,
    next: { onDone?(state: Dashboard, value: T): Step; onFailed?(state: Dashboard, error: RadarError): Step },
  ): void {
    new Promise<T>((resolve) => resolve(work())).then(
      (value) => apply((state) => next.onDone?.(state, value) ?? [state]),
      (error) => apply((state) => next.onFailed?.(state, relayedError(codeOf(error), messageOf(error))) ?? [state]),
    );
  }

  const performers: { [Type in Effect["type"]]: (effect: Effect & { type: Type }) => void } = {
    ask: (asking) => settle(() => client().call(asking.method, asking.params as never) as Promise<never>, asking),
    view: (view) =>
      settle(
        () =>
          showView(view, {
            client,
            lend,
            inPopup: !!options.popup && !!caller?.tmux,
            signal: ending.signal,
            wanted: () => view.wanted(io.state()),
            onShown: () => apply((state) => [view.onShown(state)]),
            onCutOff: () => apply((state) => [view.onCutOff(state)]),
          }),
        view,
      ),
    edit: (edit) => settle(() => lend(() => edited(edit.what)), edit),
    terminal: (opening) => settle(() => openTerminal(config.tui, opening.argv), opening),
    commands: ({ onDone }) =>
      io.holdInput(io.loadCommands().then((commands) => apply((state) => onDone(state, commands)))),
    projects: (finding) =>
      settle(
        () => findProjects(config.tui, home, cwd, [...new Set([...agents.values()].map((agent) => agent.cwd))]),
        finding,
      ),
    later: ({ afterMs, onDone }) => setTimeout(apply, afterMs, (state) => onDone(state, undefined)).unref(),
    command({ args, onTerminal, wanted, onOutput }) {
      const run = async (): Promise<void> => {
        const { stop, done } = runRadar(args, onTerminal, (text, status) =>
          apply((state) => onOutput(state, { text, status })),
        );
        const command = { wanted, stop };
        io.commands.add(command);
        await done;
        io.commands.delete(command);
      };
      settle(() => (onTerminal ? lend(run) : run()), {});
    },
    reconnect: () => settle(() => link.open(), {}),
    notify: ({ sequence }) => terminal.send(sequence),
    log: ({ level, text }) => log(level, text),
    suspend: () => terminal.suspend(),
    quit: () => ending.abort(),
  };
  if (effect.type !== "log" && effect.type !== "later")
    log("debug", effect.type === "ask" ? `ask ${effect.method}` : effect.type);
  (performers[effect.type] as (effect: Effect) => void)(effect);
}
