import type { PaneRef } from "../model/agent.ts";
import type { Intent } from "../model/hop.ts";
import type { Ribbon } from "../model/ribbon.ts";

/** A pane of the viewers' own server, or a command that shows one from elsewhere. */
export type Subject = ({ pane: PaneRef; tab: string } | { argv: readonly string[] }) & { isAgent: boolean };

export interface ViewerKeys {
  /** They wait for a second key for as long as it takes. Any other first key waits only a moment. */
  leaders: readonly string[];
  bindings: readonly { keys: readonly string[]; intent: Intent }[];
}

export interface ViewerOptions {
  keys: ViewerKeys;
  ribbon: Ribbon;
  /** A client that is already attached, and the pane that it returns to instead of detaching. */
  borrowed: { name: string; pane: string } | null;
  trueColour: boolean;
  /** It is shown inside a viewer on another machine, which has the keys and the ribbon. */
  bare?: boolean;
}

/** Throwaway sessions that each show one subject, with keys and a status line of their own. */
export interface Viewers {
  /** A key asked for something that only the daemon can do. */
  onIntent: (viewer: string, intent: Intent) => void;
  /** `argv` attaches a terminal to it, and is empty for a borrowed client. */
  open(subject: Subject, options: ViewerOptions): Promise<{ id: string; argv: string[] }>;
  show(viewer: string, subject: Subject, ribbon: Ribbon): Promise<void>;
  setRibbon(viewer: string, ribbon: Ribbon): Promise<void>;
  /** Sends its client back, or detaches it. */
  leave(viewer: string, client: string): Promise<void>;
  close(viewer: string): Promise<void>;
  /** Undoes the zooms of viewers that have gone. */
  tidy(): Promise<void>;
  /** What the key that ended `argv` with this status asked for. */
  intentOf(status: number | undefined): Intent;
}
