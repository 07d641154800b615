// What a person sees of panes: peeks, histories and attached views.

import type { Hosts } from "../../features/hosts/daemon/hosts.ts";
import { RadarError } from "../../model/errors.ts";
import { attentionOrder } from "../../model/state.ts";
import type { Feature } from "../feature.ts";
import type { HandlersOf, Jobs } from "../server/handlers.ts";
import { Attachments } from "./attachments.ts";
import { Peeks } from "./peeks.ts";
import { farAgent, isShowable, radarCommand } from "./shown.ts";
import { placesOf, surveyMethods } from "./surveys.ts";
import { lookUp, running } from "./targets.ts";

const HISTORY_LINES = 50_000;

export function createScreens(
  jobs: Jobs,
  hosts: Hosts,
): { feature: Feature; methods: HandlersOf<"view" | "screen" | "survey"> } {
  const { fleet, observer, places, publisher, lanes, viewOf } = jobs;
  const attachments = new Attachments(jobs, hosts);
  const peeks = new Peeks(jobs);

  const listed = (): void => {
    attachments.listed();
    publisher.setSection("places", placesOf(jobs));
  };

  return {
    feature: {
      listed,
      start() {
        listed();
        // What a daemon that crashed left behind.
        const { mux, status } = observer.servers.own;
        if (status === "running") void Promise.allSettled([mux.screens.unfit(), mux.viewers?.tidy()]);
      },
    },
    methods: {
      ...surveyMethods(jobs),
      "radar.view.open": async (request, { connection }) => ({
        view: await attachments.open(request, connection.closed),
      }),
      "radar.view.wait": async ({ id }, { connection }) => ({ end: await attachments.wait(id, connection.closed) }),
      "radar.view.close": async ({ id, status }) => ({ end: await attachments.close(id, status) }),
      "radar.view.command": (named) => {
        const shown = farAgent(hosts, named);
        if (shown) return { argv: radarCommand(jobs.paths, "attach", shown.far.id) };
        const { server, ref, info } = running(jobs, named).pane;
        return { argv: server.mux.attachCommand(ref, info) };
      },
      "radar.view.next": async ({ host }) => {
        await places.panes();
        const trackers = new Map(observer.all().map((tracker) => [tracker.record.id, tracker]));
        const all = [...[...trackers.values()].map(({ record }) => viewOf(record)), ...hosts.rows().filter(isShowable)];
        const agents = attentionOrder(all.filter((agent) => agent.host === (host ?? agent.host)));
        const current = agents.findIndex(({ id }) => trackers.get(id)?.isWatched() ?? attachments.isShowing(id));
        return { agent: agents[(current + 1) % agents.length] ?? null };
      },

      "radar.screen.peek": async (params, { connection }) => ({
        peek: await peeks.next(params, params.after, connection),
      }),
      "radar.screen.fit": (params, { connection }) => peeks.fit(params, params, connection).then(() => ({})),
      "radar.screen.history": async ({ lines = HISTORY_LINES, ...named }) => {
        const { record, pane } = lookUp(jobs, named);
        if (!pane) return { text: fleet.store.text(record.id, "screen") ?? "", alternate: false };
        const { text, alternate } = await pane.server.mux.screens.history(pane.ref, lines);
        return { text: fleet.store.censored(record?.id, text), alternate };
      },
      "radar.screen.page": async ({ direction, ...named }) => {
        const { record, pane } = running(jobs, named);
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
