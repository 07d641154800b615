import { basename } from "node:path";
import { knownKind } from "../../agents/kinds.ts";
import type { AgentRecord } from "../../model/agent.ts";
import { censorWords } from "../../model/censor.ts";
import { RadarError } from "../../model/errors.ts";
import { checkName } from "../../model/names.ts";
import { refuseText, withLineFeeds } from "../../model/prompt.ts";
import type { Agent, AgentDetails, Delivery } from "../../protocol/views.ts";
import { controllable, keeperOf } from "../core.ts";
import { answerDialog } from "../delivery/dialogs.ts";
import { interrupt } from "../delivery/interrupt.ts";
import { press, pressAsSeen, withAgent } from "../delivery/keys.ts";
import type { PromptOptions } from "../delivery/queue.ts";
import { waitFor } from "../delivery/waits.ts";
import type { Call, HandlersOf } from "../feature.ts";
import { markSeen } from "../lifecycle/viewing.ts";
import { operationView } from "../operations/operations.ts";
import { explain, readAgent } from "../rows/inspect.ts";
import type { Runtime } from "../runtime.ts";

const isByAgent = ({ principal }: Call): boolean => principal.who().agent !== null;

export function agentMethods(runtime: Runtime): Partial<HandlersOf<"agent" | "op">> {
  const { fleet, observer, operations, queue, launcher, starter, viewOf } = runtime;

  /** Runs a change to one agent as an operation, and answers with the agent as it then stands. */
  function change<T extends object>(
    call: Call,
    name: string,
    act: (record: AgentRecord) => Promise<T | undefined | void>,
  ): Promise<T & { agent: Agent }> {
    return operations.run(call, { name, agentId: null }, async (target) => {
      const record = controllable(runtime, name, call.method);
      Object.assign(target, { name: record.name, agentId: record.id });
      return { ...((await act(record)) as T), agent: viewOf(record) };
    });
  }

  async function detailsOf(record: AgentRecord): Promise<Partial<AgentDetails>> {
    const pane = runtime.places.paneOf(record);
    const [process = null] = pane ? await runtime.processReports.of([pane], true) : [];
    return Object.assign({}, ...runtime.features.map((feature) => feature.details?.(record)), { process });
  }

  async function isSettled(record: AgentRecord): Promise<boolean> {
    const tracker = observer.trackerOf(record);
    if (!tracker) return false;
    tracker.wantsStyles = true;
    await tracker.lookNow();
    return (record.state === "idle" || record.state === "done") && !tracker.reading?.draft && queue.count(record) === 0;
  }

  /** A prompt that is part of another operation has an id derived from that one's. */
  function queueFor({ id, principal }: Call, record: AgentRecord, text: string, how: PromptOptions): Promise<Delivery> {
    const request = { id: `${id}.prompt`, method: "radar.agent.prompt", params: { agent: record.id }, principal };
    return queue.submit(request, record, text, how);
  }

  return {
    "radar.agent.get": async ({ agent, details }) => {
      const record = fleet.find(agent);
      const more = details ? await detailsOf(record) : {};
      return { agent: { ...viewOf(record), ...censorWords(more, fleet.store.censorOf(record.id)) } };
    },
    "radar.agent.explain": async ({ agent, report }) => {
      const record = fleet.find(agent);
      const explained = await explain(record, observer);
      for (const feature of runtime.features) Object.assign(explained, await feature.explain?.(record));
      const censored = censorWords(explained, fleet.store.censorOf(record.id));
      if (!report) return censored;
      const { reportOn } = await import("../rows/report.ts");
      return { ...censored, report: await reportOn(record, censored, runtime) };
    },
    "radar.agent.read": ({ agent, source, lines }) => readAgent(fleet.find(agent), runtime, source, lines),
    "radar.agent.wait": (params, call) =>
      waitFor(fleet, queue, fleet.find(params.agent), params, call.connection.closed),
    "radar.agent.ready": async ({ agent }, call) => {
      const record = fleet.find(agent);
      if (!keeperOf(runtime, record)?.oneShot) await launcher.ready(record, call.connection.closed);
      return { agent: viewOf(record) };
    },

    "radar.agent.launch": (params, call) =>
      operations.run(call, { name: params.name ?? null, agentId: null }, async (target) => {
        const { prompt, as_command = false } = params;
        const refusal = prompt === undefined ? null : refuseText(withLineFeeds(prompt), as_command);
        if (refusal) throw new RadarError("bad_prompt", refusal.message);
        const kind = knownKind(basename(params.kind));
        if (prompt !== undefined && kind && !kind.input) {
          throw new RadarError(
            "bad_prompt",
            `Radar cannot see the input box of ${kind.name}, so it sends it no prompt. Pass one in its own arguments, after --.`,
          );
        }
        let delivery: Promise<Delivery> | null = null;
        const { record, notes } = await launcher.launch(params, (made) => {
          Object.assign(target, { name: made.name, agentId: made.id });
          if (prompt !== undefined)
            delivery = queueFor(call, made, prompt, { ifBusy: "always", asCommand: as_command });
        });
        return { agent: viewOf(record), notes, delivery: await delivery };
      }),
    "radar.agent.start": (params, call) =>
      change(call, params.agent, async (record) => ({
        notes: await starter.start(record, { ...params, byAgent: isByAgent(call) }),
      })),
    "radar.agent.restart": (params, call) =>
      change(call, params.agent, async (record) => {
        const options = {
          ...params,
          byAgent: isByAgent(call),
          ...(params.if_settled && { isSettled: () => isSettled(record) }),
        };
        return { notes: await starter.restart(record, options) };
      }),
    "radar.agent.recover": (params, call) =>
      operations.run(call, { name: null, agentId: null }, async () => {
        const { started, notes, failed } = await starter.recover(params);
        return { agents: started.map(viewOf), notes, failed };
      }),
    "radar.agent.stop": ({ agent, grace_ms }, call) => change(call, agent, (record) => runtime.stop(record, grace_ms)),
    "radar.agent.rename": ({ agent, name: given }, call) =>
      change(call, agent, async (record) => {
        const [old, name] = [record.name, checkName(given)];
        if (name === old) return;
        keeperOf(runtime, record)?.allow("rename");
        launcher.checkFree(name);
        const follows = record.tab === old;
        fleet.apply(record, { type: "renamed", name });
        const pane = record.run?.launched && follows ? record.run.pane : null;
        const mux = observer.trackerOf(record)?.server.mux;
        if (pane) await mux?.renameTab(pane, name).catch(() => {});
      }),
    "radar.agent.forget": ({ agent }, call) =>
      change(call, agent, (record) =>
        runtime.lanes.run(record.id, async () => {
          keeperOf(runtime, record)?.allow("forget");
          if (record.run || record.sleep)
            throw new RadarError(
              "agent_running",
              `${record.name} is ${record.run ? "running" : "asleep"}. Stop it first: radar stop ${record.name}`,
            );
          for (const feature of runtime.features) if (feature.beforeForget) await feature.beforeForget(record);
          fleet.remove(record);
        }),
      ),
    "radar.agent.dismiss": ({ agent }) => {
      const record = fleet.find(agent);
      fleet.apply(record, { type: "dismissed" });
      markSeen(runtime, record);
      return { agent: viewOf(record) };
    },

    "radar.agent.prompt": async ({ agent, text, if_busy = "queue", as_command = false }, call) => ({
      delivery: await (operations.earlier(call)
        ? queue.receipt(call.id)
        : queue.submit(call, fleet.find(agent), text, { ifBusy: if_busy, asCommand: as_command })),
    }),
    "radar.agent.answer": (params, call) =>
      change(call, params.agent, async (record) => {
        const { thenSay, ...answer } = await answerDialog(runtime, record, params);
        return {
          answer,
          delivery: thenSay === null ? null : await queueFor(call, record, thenSay, { ifBusy: "first" }),
        };
      }),
    "radar.agent.interrupt": ({ agent }, call) => change(call, agent, (record) => interrupt(runtime, record)),
    "radar.agent.send_keys": ({ agent, keys }, call) =>
      change(call, agent, (record) => withAgent(runtime, record, (tracker) => press(tracker, keys))),
    "radar.agent.press": ({ agent, key, dialog }, call) =>
      change(call, agent, (record) => withAgent(runtime, record, (tracker) => pressAsSeen(tracker, key, dialog))),

    "radar.op.list": ({ unfinished, agent, limit = 50 }) => {
      const agentId = agent === undefined ? null : fleet.find(agent).id;
      const open = operations.store.unfinished().filter((record) => agentId === null || record.agent_id === agentId);
      const recent = unfinished
        ? []
        : operations.store.recent(agentId, limit).filter(({ state }) => state === "completed");
      return { operations: [...recent.reverse(), ...open].map(operationView) };
    },
    "radar.op.get": ({ id }) => ({ operation: operationView(operations.find(id)) }),
    "radar.op.cancel": ({ id }) => {
      queue.cancel(id);
      return { operation: operationView(operations.find(id)) };
    },
  };
}
