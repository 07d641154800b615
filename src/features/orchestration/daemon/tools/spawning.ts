// The tool that makes a worker. A model chooses its kind, its model and its place, and never its arguments.

import { homedir } from "node:os";
import { resolve } from "node:path";
import { kindsWith } from "../../../../agents/kinds.ts";
import type { Preparation } from "../../../../daemon/feature.ts";
import type { AgentRecord } from "../../../../model/agent.ts";
import { RadarError, relayedError } from "../../../../model/errors.ts";
import { suggestion } from "../../../../model/names.ts";
import { withoutTilde } from "../../../../model/words.ts";
import type { Params } from "../../../../protocol/methods.ts";
import { cutTo } from "../../model/notices.ts";
import { checkSpawn } from "../../model/scope.ts";
import type { Caller } from "../callers.ts";
import type { OrchestrationParts, Tools } from "../parts.ts";
import { checkPrompt, FOR_THE_USER, howItIsHeard } from "./control.ts";
import { RESULT_LENGTH, standingOf } from "./reading.ts";
import { spawnOn } from "./remote-spawn.ts";

const HOUR_MS = 3600_000;
/** How long the result waits for the worker to come up and take its prompt. Some hosts give a tool one minute. */
const START_MS = 30_000;

const SPAWNABLE = kindsWith("input").map(({ name }) => name);

export function spawningTools(parts: OrchestrationParts): {
  methods: Tools<"spawn_agent">;
  onRecorded(params: object): Preparation["onRecorded"];
} {
  const { services, family, callers, mail, completions, remoteWorkers } = parts;
  const { fleet, launches, operations, prompts } = services;
  /** By the very object that is given to the launch, which no client can forge. */
  const asked = new WeakMap<object, (worker: AgentRecord) => void>();
  /** The callers of spawns that have passed the limits and are not stored yet. */
  const underWay = new Map<string, string>();
  let recent: { caller: string; at: number }[] = [];

  function checkLimits(caller: Caller): void {
    const running = (records: AgentRecord[]): number => records.filter(({ end }) => !end).length;
    recent = recent.filter(({ at }) => at > services.clock.now() - HOUR_MS);
    const away = remoteWorkers.all().filter((worker) => remoteWorkers.isRunning(worker));
    const others = [...underWay.values(), ...away.map(({ parent }) => parent)];
    checkSpawn(caller, {
      running: running(family.workersOf(caller.key)) + others.filter((key) => key === caller.key).length,
      runningInAll: running(family.allWorkers()) + others.length,
      inLastHour: recent.filter((spawn) => spawn.caller === caller.key).length,
    });
  }

  const methods: Tools<"spawn_agent"> = {
    "radar.tool.spawn_agent": async (spawn, call) => {
      const { from, env, host = "local", cwd = "", worktree, branch, base, kind: given, ...rest } = spawn;
      const { id, connection, principal } = call;
      const caller = callers.admit(from, "write");
      const kind = given.toLowerCase();
      if (!SPAWNABLE.includes(kind))
        throw new RadarError(
          "unknown_kind",
          `${JSON.stringify(given.slice(0, 80))} is not a kind that can be spawned.${suggestion(kind, SPAWNABLE)} The kinds are: ${SPAWNABLE.join(", ")}.`,
        );
      if (!worktree && (branch ?? base) !== undefined)
        throw new RadarError("bad_params", "branch and base go with worktree: true.");
      if (rest.prompt !== undefined) checkPrompt(rest.prompt);
      if (host !== "local")
        return spawnOn(parts, caller, { ...spawn, host }, call, () => {
          checkLimits(caller);
          recent.push({ caller: caller.key, at: services.clock.now() });
        });
      const params: Params<"radar.agent.launch"> = {
        ...rest,
        kind,
        cwd: resolve(caller.record?.cwd ?? from?.cwd ?? homedir(), withoutTilde(cwd, homedir())),
        env: caller.record ? launches.environmentOf(caller.record) : env,
        worktree: worktree ? { branch, base } : undefined,
      };
      let release = (): void => {};
      asked.set(params, (worker) => {
        underWay.delete(id);
        recent.push({ caller: caller.key, at: services.clock.now() });
        release = mail.hold(caller.key, [worker.id]);
        const by = { parent: caller.key, parentRun: caller.record?.run?.id ?? null, request: id };
        family.save({ worker: worker.id, ...by, depth: caller.depth + 1, told: {}, prompts: [] });
      });

      // A request that is sent again has its place already.
      if (!operations.store.get(id)) {
        checkLimits(caller);
        underWay.set(id, caller.key);
      }
      try {
        const { agent, notes, delivery } = await services.call("radar.agent.launch", params, { id, principal });
        const worker = fleet.find(agent.id);
        if (delivery) completions.follow(caller.key, worker, delivery.id);
        const isUp = (): boolean =>
          worker.state !== "starting" &&
          !(worker.state === "idle" && delivery && prompts.isPending(worker, delivery.id));
        await fleet.until(worker, isUp, AbortSignal.timeout(START_MS));
        if (!connection.closed.aborted)
          completions.collect(caller.key, [
            { worker: worker.id, about: "block" },
            { worker: worker.id, about: "end" },
          ]);
        if (worker.end)
          await services.call("radar.agent.ready", { agent: worker.id }).catch(({ code, message }: RadarError) => {
            throw relayedError(code, cutTo(message, RESULT_LENGTH, "start"));
          });
        const next = worker.state === "blocked" ? [FOR_THE_USER] : [];
        const heard = delivery ? howItIsHeard(services, caller, true) : [];
        return { ...standingOf(worker), cwd: worker.cwd, notes: [...notes, ...next, ...heard] };
      } finally {
        underWay.delete(id);
        release();
      }
    },
  };
  return { methods, onRecorded: (params) => asked.get(params) };
}
