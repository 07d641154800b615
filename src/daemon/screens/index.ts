// What a person sees of panes: peeks, histories and attached views.

import { RadarError } from "../../model/errors.ts";
import { attentionOrder } from "../../model/state.ts";
import type { Places } from "../../protocol/views.ts";
import type { Feature, HandlersOf } from "../feature.ts";
import { handle, locationOf } from "../fleet/handles.ts";
import type { Runtime } from "../runtime.ts";
import { Attachments } from "./attachments.ts";
import { Peeks } from "./peeks.ts";
import { farAgent, isShowable, radarCommand, remoteRows } from "./shown.ts";
import { lookUp, running } from "./targets.ts";

const HISTORY_LINES = 50_000;

// Facts that are too costly or too private for every row, gathered when a dashboard asks.
const MAX_COMMAND = 256;

function placesOf({ observer, places }: Runtime): Places {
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

function surveyMethods(runtime: Runtime): HandlersOf<"survey.panes" | "survey.binaries"> {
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

export function createScreens(runtime: Runtime): Feature {
  const { fleet, observer, places, publisher, lanes, viewOf } = runtime;
  const attachments = new Attachments(runtime);
  const peeks = new Peeks(runtime);

  const listed = (): void => {
    attachments.listed();
    publisher.setSection("places", placesOf(runtime));
  };

  return {
    listed,
    start() {
      listed();
      // What a daemon that crashed left behind.
      const { mux, status } = observer.servers.own;
      if (status === "running") void Promise.allSettled([mux.screens.unfit(), mux.viewers?.tidy()]);
    },
    methods: {
      ...surveyMethods(runtime),
      "radar.view.open": async (request, { connection }) => ({
        view: await attachments.open(request, connection.closed),
      }),
      "radar.view.wait": async ({ id }, { connection }) => ({ end: await attachments.wait(id, connection.closed) }),
      "radar.view.close": async ({ id, status }) => ({ end: await attachments.close(id, status) }),
      "radar.view.command": (named) => {
        const shown = farAgent(runtime, named);
        if (shown) return { argv: radarCommand(runtime.paths, "attach", shown.far.id) };
        const { server, ref, info } = running(runtime, named).pane;
        return { argv: server.mux.attachCommand(ref, info) };
      },
      "radar.view.next": async ({ host }) => {
        await places.panes();
        const trackers = new Map(observer.all().map((tracker) => [tracker.record.id, tracker]));
        const all = [
          ...[...trackers.values()].map(({ record }) => viewOf(record)),
          ...fleet.all().flatMap((record) => (record.sleep && !record.run ? viewOf(record) : [])),
          ...remoteRows(runtime).filter(isShowable),
        ];
        const agents = attentionOrder(all.filter((agent) => agent.host === (host ?? agent.host)));
        const current = agents.findIndex(({ id }) => trackers.get(id)?.isWatched() ?? attachments.isShowing(id));
        return { agent: agents[(current + 1) % agents.length] ?? null };
      },

      "radar.screen.peek": async (params, { connection }) => ({
        peek: await peeks.next(params, params.after, connection),
      }),
      "radar.screen.fit": (params, { connection }) => peeks.fit(params, params, connection).then(() => ({})),
      "radar.screen.history": async ({ lines = HISTORY_LINES, colour, colour_lines = lines, ...named }) => {
        const { record, pane } = lookUp(runtime, named);
        if (!pane) return { text: fleet.store.text(record.id, "screen") ?? "", alternate: false };
        const colourLines = colour ? Math.min(colour_lines, lines) : undefined;
        const { text, alternate, plainLines } = await pane.server.mux.screens.history(pane.ref, lines, colourLines);
        return {
          text: fleet.store.censored(record?.id, text),
          alternate,
          ...(plainLines && { plain_lines: plainLines }),
        };
      },
      "radar.screen.page": async ({ direction, ...named }) => {
        const { record, pane } = running(runtime, named);
        const { mux } = pane.server;
        await lanes.run(record?.id ?? pane.ref.id, async () => {
          if (!(await mux.screens.history(pane.ref, 0)).alternate)
            throw new RadarError("refused", "It has left the alternate screen, so no key was sent.");
          await mux.sendKeys(pane.ref, [`page${direction}`]);
        });
        return {};
      },
    },
  };
}
