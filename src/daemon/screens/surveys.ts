// Facts that are too costly or too private for every row, gathered when a dashboard asks.

import type { Places } from "../../protocol/views.ts";
import type { HandlersOf } from "../feature.ts";
import { handle, locationOf } from "../fleet/handles.ts";
import type { Runtime } from "../runtime.ts";

const MAX_COMMAND = 256;

export function placesOf({ observer, places }: Runtime): Places {
  const workspaces = observer.servers.all().flatMap((server) =>
    server.workspaces().map(({ id, name, directory: cwd }) => {
      const { mux } = server;
      return { id: handle(mux, id), name, server: mux.name, cwd, adopted: !mux.own };
    }),
  );
  const panes = places.vacant().map(({ server: { mux }, info }) => ({
    id: handle(mux, info.id),
    server: mux.name,
    workspace: info.workspaces[0].name,
    tab: info.tabName,
    location: locationOf(mux, info),
    pid: info.pid,
  }));
  return { workspaces, panes };
}

export function surveyMethods(runtime: Runtime): HandlersOf<"survey.panes" | "survey.binaries"> {
  const { fleet, observer, places, processReports } = runtime;
  return {
    "radar.survey.panes": async () => {
      const targets = places.vacant();
      const [panes, processes] = await Promise.all([places.paneViews(targets), processReports.of(targets, false)]);
      return {
        panes: panes.map((pane, index) => {
          const process = processes[index] ?? null;
          const argv = process?.holder === "program" && process.pid ? observer.processes.argv(process.pid) : null;
          const [program = process?.name, ...args] = argv ?? [];
          const running = argv && [program?.split("/").at(-1), ...args].join(" ").slice(0, MAX_COMMAND);
          return { ...pane, process, running };
        }),
      };
    },
    "radar.survey.binaries": async ({ agents }) => ({
      stale: (await processReports.staleAmong(agents.flatMap((id) => fleet.byId(id) ?? []))).map(({ id }) => id),
    }),
  };
}
