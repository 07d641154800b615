// How places and times are written for clients.
import type { Multiplexer, PaneInfo } from "../../mux/multiplexer.ts";
import type { Location } from "../../protocol/views.ts";

export const iso = (time: number): string => new Date(time).toISOString();

export function handle({ backend, name }: Multiplexer, id: string): string {
  return `${backend}:${name}:${id}`;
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
