import type { Handlers } from "../../../daemon/feature.ts";
import { handle, locationOf } from "../../../daemon/fleet/handles.ts";
import { panesOf } from "../../../daemon/observe/server-watch.ts";
import type { Services } from "../../../daemon/services.ts";
import { RadarError } from "../../../model/errors.ts";
import type { Writer } from "../model/types.ts";
import type { ContextView } from "../protocol.ts";
import type { Sources } from "./rows.ts";
import type { Spawns } from "./spawns.ts";
import { channelView, contextView, pageOf, registeredAgent, registrationView } from "./wire-views.ts";

/** Only what is served. */
const CONTRACTS = [
  "registry.v1",
  "registry.facts.v1",
  "events.v1",
  "spawn.v1",
  "spawn.close.v1",
  "spawn.launch_context.v1",
  "spawn.exit_observation.v1",
];

export function publisherMethods(
  { observer }: Services,
  { registry, bus }: Sources,
  spawns: Spawns,
): Partial<Handlers> {
  const { processes, servers } = observer;
  const { own } = servers;

  return {
    "daemon.ping": () => ({
      protocol: 2,
      revision: 2,
      backend: own.mux.backend,
      instance: own.mux.name,
      contracts: bus.problem === null ? [...CONTRACTS, "tasks.list.v1"] : CONTRACTS,
      tasks: { available: bus.problem === null, error: bus.problem },
    }),

    "agent.register": (params) => {
      const registration = registry.register(params, (token) => spawns.claim(token));
      spawns.bind(registration);
      // Its pane may be too new to have been listed.
      if (registration.location?.pane)
        for (const server of servers.all())
          if (server.mux.name === registration.location.instance) void server.refresh();
      return { registration: registrationView(registration) };
    },
    "agent.acquire": (params) => ({ writer: registry.acquire(params).writer }),
    "agent.publish": (params) => ({
      channel: channelView(params.agent_id, params.channel, registry.publish(params), true),
    }),
    "agent.retire": (params) => ({
      channel: channelView(params.agent_id, params.channel, registry.retire(params), true),
    }),
    "agent.context": (params) => {
      const replayed = registry.setContext(params);
      const registration = registry.find(params.agent_id);
      return {
        writer: registration.channels.context?.writer as Writer,
        context: contextView(registration) as ContextView,
        warning: replayed ? "This repeats the last write, so the lease was not renewed." : null,
      };
    },
    "agent.get": ({ agent_id }) => ({ agent: registeredAgent(registry.find(agent_id), processes) }),
    "agent.list": ({ after = "", limit = 50 }) => {
      const all = registry.page(after, limit + 1).map((registration) => registeredAgent(registration, processes));
      const { items, next } = pageOf(all, limit, ({ registration }) => registration.agent_id);
      return { agents: items, next };
    },

    "mux.observe": async () => {
      await own.refresh();
      if (own.status === "unavailable") throw new RadarError("backend_unavailable", own.problem ?? "");
      const occupations = own.status === "running" ? await own.mux.occupations().catch(() => null) : null;
      const panes = panesOf(own).map(({ info }) => ({
        info,
        at: locationOf(own.mux, info),
        occupation: occupations?.get(info.id),
      }));
      const tabs = new Map(
        panes.map(({ info, at }) => [
          at.tab,
          { tab_id: at.tab, workspace_id: at.workspace, label: info.tabName, number: null },
        ]),
      );
      return {
        inventory: {
          workspaces: own.workspaces().map(({ id, name, directory }) => ({
            workspace_id: handle(own.mux, id),
            label: name,
            number: null,
            session_path: directory,
          })),
          tabs: [...tabs.values()],
          panes: panes.map(({ at, occupation }) => ({
            location: { workspace_id: at.workspace, tab_id: at.tab, pane_id: at.pane },
            label: null,
            title: occupation?.title ?? null,
            current_path: occupation?.cwd,
          })),
          agents: [],
        },
      };
    },

    "spawn.create": (params, call) => spawns.create(call, params),
    "spawn.close": (params, call) => spawns.close(call, params),
    "spawn.get": ({ request_id }) => ({ spawn: spawns.view(spawns.find(request_id)) }),
    "spawn.list": ({ after = "", limit = 50 }) => {
      const all = registry.store.spawnPage(after, limit + 1).map((spawn) => spawns.view(spawn));
      const { items, next } = pageOf(all, limit, ({ request_id }) => request_id);
      return { spawns: items, next };
    },

    "events.read": (params) => registry.journal.read(params),
    "tasks.list": ({ after = "", limit = 100 }) => {
      if (bus.problem !== null) throw new RadarError("backend_unavailable", bus.problem);
      const { items, next } = pageOf(bus.sessionsAfter(after), limit, ({ session }) => session);
      return { revision: bus.revision, sessions: items, next_after: next };
    },
  };
}
