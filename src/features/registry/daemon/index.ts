// Publishers' registrations, their children and their tasks.

import { hasBareArgument, kindNamed, resumeOf } from "../../../agents/kinds.ts";
import { isInterpreter } from "../../../agents/recognise.ts";
import type { Call, Feature } from "../../../daemon/feature.ts";
import type { Services } from "../../../daemon/services.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import type { AgentChange } from "../../../model/changes.ts";
import { RadarError } from "../../../model/errors.ts";
import type { ProcessSource } from "../../../system/processes/source.ts";
import { freshValue } from "../model/channels.ts";
import type { Registration } from "../model/types.ts";
import type { Published } from "../protocol.ts";
import { TaskBus } from "./bus.ts";
import { RegistrationMatcher } from "./matcher.ts";
import { publisherMethods } from "./methods.ts";
import { OwnerRequests } from "./owner-requests.ts";
import { Registry } from "./registry.ts";
import { registrationOf, registryRow, sessionIdOf, tasksOf } from "./rows.ts";
import { Spawns } from "./spawns.ts";
import { RegistryStore } from "./store.ts";
import { registeredAgent, verify } from "./wire-views.ts";

// Enrolment captures how a registered lead was started, so that Radar can start it again in its session.
function enrolment(record: AgentRecord, registration: Registration | undefined, processes: ProcessSource): AgentChange {
  const { name, run, recipe } = record;
  const refuse = (why: string): RadarError => new RadarError("cannot_enrol", `${name} cannot be enrolled: ${why}.`);
  if (!registration?.process || !run) throw refuse("it is not a running agent that a registration has joined");
  if (registration.owner !== undefined) throw refuse("it is a worker, and only its owner can restart it");
  const session = freshValue(registration.channels.context, Date.now())?.session;
  if (!session) throw refuse("it has published no current session");

  const { launch, process } = registration;
  const isKnown = kindNamed(recipe.kind).resume !== undefined;
  // Radar already has the command of what it launched, and of the kinds that it knows.
  const [running = "", ...runningArgs] = processes.argv(process.pid);
  const seen =
    isKnown || !recipe.byHand ? recipe : { program: processes.executable(process.pid) ?? running, args: runningArgs };
  const [program, args] = launch ? [launch.executable, launch.argv] : [seen.program, seen.args];
  const script = isInterpreter(program) ? args.slice(0, 1) : [];
  const flags = args.slice(script.length);
  if (!isKnown && hasBareArgument(flags))
    throw refuse("its command has a bare argument, which could be a prompt that a restart would send again");
  const enrolled = { ...recipe, program, enrolled: true };
  return {
    type: "enrolled",
    recipe: { ...enrolled, args: [...script, ...(resumeOf(enrolled)?.lasting(flags) ?? [])] },
    cwd: launch?.cwd ?? record.cwd,
    session: { id: session, used: true },
  };
}

export function createRegistry(services: Services): Feature {
  const { fleet, observer, operations, rows } = services;
  const registry = new Registry(new RegistryStore(services.db), services.clock);
  const matcher = new RegistrationMatcher(services, registry);
  const bus = new TaskBus((session) => {
    for (const record of fleet.all())
      if (!record.end && sessionIdOf(record, sources) === session) fleet.refresh(record);
  });
  const sources = { registry, matcher, bus };
  const spawns = new Spawns(services, registry, matcher);
  const owners = new OwnerRequests(services, registry);

  function checkControl(record: AgentRecord, method?: string): void {
    const { name, run } = record;
    const problem = matcher.problemOf(record);
    if (problem)
      throw new RadarError(
        "unresolved",
        `${name} is a registration that owns no pane (${problem}), so nothing was done.`,
      );
    if (run || (method !== "radar.agent.start" && method !== "radar.agent.restart") || !owners.managed(record)) return;
    const what = method === "radar.agent.start" ? "a worker" : "a worker that has ended";
    throw new RadarError("managed", `${name} is ${what}, and only its owner starts it again.`);
  }

  /** A managed worker's owner is asked in Radar's place. */
  function throughOwner(call: Call): Promise<object> | null {
    const operation = call.method === "radar.agent.stop" ? "close" : call.method === "radar.agent.restart" && "restart";
    if (!operation) return null;
    const earlier = operations.earlier(call);
    const record = earlier ? fleet.byId(earlier.agent_id ?? "") : fleet.find((call.params as { agent: string }).agent);
    const registration = record?.run ? owners.managed(record) : undefined;
    if (record && !earlier) checkControl(record);
    if (!record || !(earlier ? earlier.handoff : registration)) return null;
    if (!earlier && registration) owners.ask(call, record, registration, operation);
    return owners.outcome(call.id).then((note) => ({ agent: rows.of(record), notes: [note] }));
  }

  function details(record: AgentRecord): Published {
    const registration = registrationOf(record, sources);
    const spawn =
      registry.store.spawnBy("agent_id", record.id) ?? registry.store.spawnBy("request_id", registration?.spawn ?? "");
    return {
      registry: registration ? registeredAgent(registration, observer.processes) : null,
      spawn: spawn ? spawns.view(spawn) : null,
      tasks: tasksOf(record, sources),
      bus_off: bus.problem,
    };
  }

  return {
    methods: {
      ...publisherMethods(services, sources, spawns),
      "radar.agent.enrol": ({ agent }, call) =>
        operations.run(call, { name: agent, agentId: null }, async (target) => {
          const record = fleet.find(agent);
          checkControl(record);
          Object.assign(target, { name: record.name, agentId: record.id });
          fleet.apply(record, enrolment(record, registrationOf(record, sources), observer.processes));
          return { agent: rows.of(record) };
        }),
      "radar.survey.agent": ({ agent }) => details(fleet.find(agent)),
      "radar.survey.tasks": () => ({
        tasks: Object.fromEntries(
          fleet.all().flatMap((record) => {
            const tasks = tasksOf(record, sources);
            return tasks?.tasks.length ? [[record.id, tasks]] : [];
          }),
        ),
      }),
    },
    route: throughOwner,
    row: (record) => registryRow(record, sources),
    rowNames: { registration: { problem: "advice" } },
    details,
    checkControl,
    /** A pane that a registration names may be someone's agent, even where Radar cannot prove whose. */
    checkClose(panes, what, force) {
      const named = matcher.naming(panes);
      const nameOf = ({ label, agent_id }: Registration): string => fleet.lookUp(agent_id)?.name ?? label ?? agent_id;
      const mayRun = (registration: Registration): boolean =>
        !["absent", "mismatched"].includes(verify(registration, observer.processes));
      const workers = named.filter((registration) => registration.owner !== undefined && mayRun(registration));
      if (workers.length > 0) {
        throw new RadarError(
          "managed",
          `${what} holds workers that only their owner closes: ${workers.map(nameOf).join(", ")}. Ask it with "radar stop NAME".`,
        );
      }
      if (named.length > 0 && !force) {
        throw new RadarError(
          "registered",
          `${what} is named by the registration of ${named.map(nameOf).join(", ")}. If that is over, pass --force.`,
        );
      }
    },
    start() {
      matcher.rejoin(registry.all());
      return bus.ensureBound(services.scratch);
    },
    listed: () => matcher.rematch.soon(),
    tick() {
      registry.sweep();
      void bus.ensureBound(services.scratch);
    },
    closed() {
      bus.release();
      registry.flush();
    },
  };
}
