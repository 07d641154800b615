import { RadarError } from "../../model/errors.ts";
import { type PaneInfo, requireAbility } from "../../mux/multiplexer.ts";
import type { PaneProcess } from "../../protocol/processes.ts";
import type { Pane, Workspace } from "../../protocol/views.ts";
import type { Call, HandlersOf } from "../feature.ts";
import { handle } from "../fleet/handles.ts";
import type { WorkspaceTarget } from "../lifecycle/places.ts";
import { focus } from "../lifecycle/viewing.ts";
import type { PaneTarget } from "../observe/server-watch.ts";
import type { Runtime } from "../runtime.ts";

export function placeMethods(runtime: Runtime): HandlersOf<"workspace" | "pane" | "server" | "process"> {
  const { observer, operations, fleet, lanes, places, closer, processReports } = runtime;
  const { own } = observer.servers;

  /** `act` may return another target to report, such as one that it made. */
  const onWorkspace = (
    call: Call,
    name: string,
    act: (target: WorkspaceTarget) => Promise<WorkspaceTarget | void>,
  ): Promise<{ workspace: Workspace }> =>
    operations.run(call, { name, agentId: null }, async () => {
      const target = await places.workspace(name);
      target.server.checkAvailable();
      const before = places.workspaceView(target);
      const made = await act(target);
      return { workspace: made ? places.workspaceView(made) : before };
    });

  const onPane = (
    call: Call,
    name: string,
    act: (target: PaneTarget) => Promise<PaneTarget | void>,
  ): Promise<{ pane: Pane }> =>
    operations.run(call, { name, agentId: null }, async () => {
      const target = await places.pane(name);
      target.server.checkAvailable();
      const before = await places.paneView(target);
      const made = await act(target);
      return { pane: made ? await places.paneView(made) : before };
    });

  return {
    "radar.workspace.list": async () => ({
      workspaces: (await places.workspaces()).map((target) => places.workspaceView(target)),
    }),
    "radar.workspace.create": ({ name, cwd }, call) =>
      operations.run(call, { name, agentId: null }, async () => ({
        workspace: places.workspaceView(await places.create(name, cwd)),
      })),
    "radar.workspace.rename": ({ workspace, name }, call) =>
      onWorkspace(call, workspace, async (target) => {
        const sleepers = places.sleepersIn(target.server, target.info.name);
        const renamed = await places.rename(target, name);
        for (const record of sleepers) runtime.fleet.apply(record, { type: "moved", workspace: renamed.info.name });
        return renamed;
      }),
    "radar.workspace.close": ({ workspace, force = false }, call) =>
      onWorkspace(call, workspace, async ({ server, info, panes }) => {
        const what = `The workspace ${JSON.stringify(info.name)}`;
        const shared = panes.flatMap((pane) => pane.info.workspaces).find(({ id }) => id !== info.id);
        if (shared)
          throw new RadarError(
            "shared_tab",
            `${what} shares a tab with ${JSON.stringify(shared.name)}, which would lose it too. Close its panes one by one.`,
          );
        await closer.close(
          server,
          what,
          (pane) => pane.workspaces[0].id === info.id,
          force,
          places.sleepersIn(server, info.name),
        );
      }),
    "radar.workspace.focus": ({ workspace, caller }, call) =>
      onWorkspace(call, workspace, async ({ info, panes: [pane] }) => pane && focus(pane, caller, info.id)),

    "radar.pane.list": async ({ workspace }) => {
      const targets = workspace === undefined ? await places.panes() : (await places.workspace(workspace)).panes;
      const [panes, processes] = await Promise.all([places.paneViews(targets), processReports.of(targets, false)]);
      return { panes: panes.map((pane, index) => ({ ...pane, process: processes[index] ?? null })) };
    },
    "radar.process.list": async ({ pane, metrics = false }) => {
      const targets = pane === undefined ? await places.panes() : [await places.pane(pane)];
      const processes = await processReports.of(targets, metrics);
      return {
        processes: targets.map((target, index) => ({
          pane: handle(target.server.mux, target.ref.id),
          agent: places.agentIn(target)?.name ?? null,
          process: processes[index] as PaneProcess,
        })),
      };
    },
    "radar.pane.create": ({ workspace, cwd }, call) =>
      operations.run(call, { name: workspace, agentId: null }, async () => ({
        pane: await places.paneView(await places.addTab(await places.workspace(workspace), cwd)),
      })),
    "radar.pane.split": ({ pane, direction = "right", cwd }, call) =>
      onPane(call, pane, (target) => places.split(target, direction, cwd)),
    "radar.pane.read": async ({ pane, source = "recent", lines }) => {
      const target = await places.pane(pane);
      const id = places.agentIn(target)?.id;
      return { text: fleet.store.censored(id, await target.server.mux.read(target.ref, source, lines)) };
    },
    "radar.pane.send_text": ({ pane, text, enter }, call) =>
      onPane(call, pane, (target) => {
        const texts = [text, enter ? "\r" : ""].filter(Boolean);
        // In its agent's lane, so that it never lands inside a prompt.
        return lanes.run(places.agentIn(target)?.id ?? pane, () => target.server.mux.paste(target.ref, texts, false));
      }),
    "radar.pane.focus": ({ pane, caller }, call) => onPane(call, pane, (target) => focus(target, caller)),
    "radar.pane.close": ({ pane, tab, force = false }, call) =>
      onPane(call, pane, ({ server, info }) => {
        const belongs = (other: PaneInfo): boolean => (tab ? other.tab === info.tab : other.id === info.id);
        const what = tab ? `The tab ${JSON.stringify(info.tabName)}` : `The pane ${pane}`;
        return closer.close(server, what, belongs, force);
      }),

    "radar.server.start": async () => {
      await own.mux.start();
      await own.refresh();
      return { server: own.view() };
    },
    "radar.server.status": async () => {
      await places.panes();
      return {
        server: { ...own.view(), panes: own.inventory?.panes.size ?? 0 },
        servers: observer.servers.all().map((server) => server.view()),
      };
    },
    "radar.server.stop": (_params, call) =>
      operations.run(call, { name: own.mux.name, agentId: null }, async () => {
        requireAbility(own.mux, "stop");
        await closer.stopServer(call.id);
        return { server: own.view() };
      }),
  };
}
