// Carries out effects, and turns what comes of them into events.

import { codeOf, messageOf, type RadarError, relayedError } from "../../model/errors.ts";
import type { Dashboard, Effect, Step } from "../state.ts";
import type { Io } from "./io.ts";
import { log } from "./log.ts";
import { edited, findProjects, openTerminal, runRadar } from "./programs.ts";
import { showView } from "./view.ts";

export function perform(effect: Effect, io: Io): void {
  const { terminal, link, apply, lend, ending } = io;
  const { config, home, cwd, agents } = io.state();
  function settle<T>(
    work: () => Promise<T>,
    next: { onDone?(state: Dashboard, value: T): Step; onFailed?(state: Dashboard, error: RadarError): Step },
  ): Promise<void> {
    return new Promise<T>((resolve) => resolve(work())).then(
      (value) => apply((state) => next.onDone?.(state, value) ?? [state]),
      (error) => apply((state) => next.onFailed?.(state, relayedError(codeOf(error), messageOf(error))) ?? [state]),
    );
  }

  const performers: { [Type in Effect["type"]]: (effect: Effect & { type: Type }) => void } = {
    ask: (asking) =>
      settle(() => link.connected().call(asking.method, asking.params as never, asking.id) as Promise<never>, asking),
    view: (view) => settle(() => showView(view, io), view),
    edit: (edit) => settle(() => lend(() => edited(edit.what)), edit),
    terminal: (opening) => settle(() => openTerminal(config.tui, opening.argv), opening),
    commands: ({ onDone }) =>
      io.holdInput(io.loadCommands().then((commands) => apply((state) => onDone(state, commands)))),
    load: (loading) => io.holdInput(settle(loading.load as () => Promise<never>, loading)),
    copy: (copying) =>
      settle(
        async () =>
          (await import("./clipboard.ts")).sendToClipboard(copying.text, (sequence) => terminal.send(sequence)),
        copying,
      ),
    projects(finding) {
      const used = new Set([...agents.values()].map((agent) => agent.cwd));
      settle(() => findProjects(config.tui, home, cwd, [...used]), finding);
    },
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
