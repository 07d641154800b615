import type { Command } from "../../commands/command.ts";
import type { TerminalSession } from "../../terminal/session.ts";
import type { Dashboard, Step } from "../state.ts";
import type { Link } from "./link.ts";

/** What the loop lends to effects. */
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
