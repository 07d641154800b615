// How places and times are written for clients.
import type { Multiplexer, PaneInfo } from "../../mux/multiplexer.ts";
import type { Location } from "../../protocol/views.ts";

export const iso = (time: number): string => new Date(time).toISOString();

/** Herdr's ids go bare, as its own command and the publishers in its panes write them. */
export function handle({ backend, name, own }: Multiplexer, id: string): string {
  return backend === "herdr" && own ? id : `${backend}:${name}:${id}`;
}

export function locationOf(mux: Multiplexer, pane: PaneInfo): Location {
  return {
    backend: mux.backend,
    instance: mux.name,
    workspace: handle(mux, pane.workspaces[0].id),
    tab: handle(mux, pane.tab),
    pane: handle(mux, pane.id),
  };
}
