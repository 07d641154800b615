// The methods of protocol 2, revision 2, which registry publishers speak. Their names and shapes are theirs.

import * as z from "zod/mini";
import { strictObject as object, optional } from "zod/mini";
import { text as argument, between, agent as oneNamed } from "../../protocol/fields.ts";
import { act, read, returns, withRemote } from "../../protocol/method.ts";
import { oneAgent } from "../../protocol/names.ts";
import type { Freshness } from "./model/channels.ts";
import type { Channel, ChannelName, Edge, Publisher, Registration, Snapshot, Task, Writer } from "./model/types.ts";

export const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

const bounded = (bytes: number) =>
  z
    .string()
    .check(
      z.refine(
        (text) => text !== "" && Buffer.byteLength(text) <= bytes && !/\p{Cc}/u.test(text),
        `must be 1 to ${bytes} bytes, with no control characters`,
      ),
    );
/** Publishers written in other languages send null for what they leave out. */
const maybe = <T extends z.ZodMiniType>(schema: T) =>
  optional(
    z.pipe(
      z.nullable(schema),
      z.transform((value) => (value ?? undefined) as z.output<T> | undefined),
    ),
  );

const identifier = bounded(256);
const text = bounded(1024);
const uuid = z.string().check(z.regex(UUID, "must be a UUID"));
const absolute = argument.check(z.startsWith("/", "must be an absolute path"), z.maxLength(4096));
const argv = z.array(argument).check(z.maxLength(256));
const natural = z.int().check(z.gte(0));
const time = z
  .string()
  .check(
    z.refine(
      (given) =>
        /^\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d:\d\d/.test(given) && given.length < 64 && !Number.isNaN(Date.parse(given)),
      "must be an RFC 3339 time",
    ),
  );

const publisher = object({ source: text, incarnation: uuid, reporting_owner: maybe(text) });
const replace = maybe(object({ generation: natural, handle: uuid }));
const channel = z.enum(["execution", "assignment", "facts"]);
const lease = { sequence: z.int().check(z.gte(1)), lease_ms: maybe(between(1000, 300_000)), observed_at: maybe(time) };
const page = (most: number) => ({ after: maybe(identifier), limit: maybe(between(1, most)) });

const EXECUTION = {
  activity: text,
  waiting_reason: maybe(text),
  last_outcome: maybe(object({ result: text, detail: maybe(text) })),
  actions: maybe(z.array(text).check(z.maxLength(16))),
};
const ASSIGNMENT = {
  ...EXECUTION,
  role: maybe(text),
  definition: maybe(text),
  run: maybe(text),
  request: maybe(text),
  assignment: maybe(text),
  ask: maybe(text),
  assigned_started_unix_ms: maybe(natural),
  awaited: maybe(z.array(text).check(z.maxLength(64))),
};
const FACTS = {
  model: maybe(text),
  provider: maybe(text),
  thinking: maybe(text),
  session_name: maybe(text),
  context_window: maybe(
    object({ tokens: natural, window: natural }).check(
      z.refine(
        ({ tokens, window }) => window > 0 && tokens <= window,
        "must have a window above 0, and no more tokens than that",
      ),
    ),
  ),
  background_tasks: maybe(
    z.array(object({ id: text, phase: text })).check(
      z.maxLength(64),
      z.refine((tasks) => new Set(tasks.map(({ id }) => id)).size === tasks.length, "must not repeat an id"),
    ),
  ),
  background_started_unix_ms: maybe(natural),
};

export const VALUES = { execution: object(EXECUTION), assignment: object(ASSIGNMENT), facts: object(FACTS) };

const onRequest = withRemote("on-request");

export const REGISTRY_METHODS = {
  "daemon.ping": onRequest.read(
    z.object({}),
    returns<{
      protocol: 2;
      revision: 2;
      backend: string;
      instance: string | null;
      contracts: string[];
      tasks: { available: boolean; error: string | null };
    }>(),
  ),
  "agent.register": onRequest.act(
    {
      source: text,
      incarnation: uuid,
      session: maybe(uuid),
      owner: maybe(text),
      run: maybe(text),
      label: maybe(text),
      location: maybe(
        object({ backend: text, instance: maybe(text), workspace: maybe(text), tab: maybe(text), pane: maybe(text) }),
      ),
      process: maybe(object({ boot_id: text, pid: between(1, 2 ** 31 - 1), start_ticks: natural })),
      launch: maybe(
        object({
          executable: absolute,
          argv,
          cwd: absolute,
          session: maybe(object({ uuid: maybe(uuid), path: maybe(absolute) })),
          provenance: text,
          revision: z.union([text, natural]),
        }),
      ),
      spawn_token: maybe(text),
    },
    returns<{ registration: RegistrationView }>(),
  ),
  "agent.acquire": onRequest.act({ agent_id: identifier, channel, publisher, replace }, returns<{ writer: Writer }>()),
  "agent.publish": onRequest.act(
    {
      agent_id: identifier,
      channel,
      writer_handle: identifier,
      ...lease,
      snapshot: z.record(z.string(), z.unknown()),
    },
    returns<{ channel: ChannelView<unknown> }>(),
  ),
  "agent.retire": onRequest.act(
    { agent_id: identifier, channel, writer_handle: identifier },
    returns<{ channel: ChannelView<unknown> }>(),
  ),
  "agent.context": onRequest.act(
    {
      agent_id: identifier,
      publisher,
      writer_handle: maybe(identifier),
      replace,
      ...lease,
      context: object({ session: z.nullable(uuid), launch_identity: optional(z.unknown()) }),
    },
    returns<{ writer: Writer; context: ContextView; warning: string | null }>(),
  ),
  "agent.get": onRequest.read({ agent_id: identifier }, returns<{ agent: RegisteredAgent }>()),
  "agent.list": onRequest.read(page(100), returns<{ agents: RegisteredAgent[]; next: string | null }>()),
  "mux.observe": onRequest.read(
    {},
    returns<{ inventory: Record<"workspaces" | "tabs" | "panes" | "agents", object[]> }>(),
  ),
  "spawn.create": onRequest.act(
    {
      request: object({
        parent: identifier,
        parent_session_id: uuid,
        executable: absolute,
        argv: maybe(argv),
        cwd: maybe(absolute),
        env: maybe(
          z
            .record(argument.check(z.regex(/^[^=]+$/)), argument)
            .check(z.refine((env) => Object.keys(env).length <= 256, "must have at most 256 entries")),
        ),
      }),
      requester: maybe(identifier),
    },
    returns<{ request: SpawnRecord; spawn?: EdgeView }>(),
  ),
  "spawn.get": onRequest.read({ request_id: identifier }, returns<{ spawn: EdgeView }>()),
  "spawn.list": onRequest.read(page(100), returns<{ spawns: EdgeView[]; next: string | null }>()),
  "spawn.close": onRequest.act(
    {
      spawn_request_id: identifier,
      source: text,
      incarnation: uuid,
      intent: z.enum(["complete", "cancel"]),
    },
    returns<{
      close: {
        outcome: "completed" | "already_exited";
        intent: string;
        pane: string;
        exit_observation?: Edge["exit_observation"];
      };
    }>(),
  ),
  "events.read": onRequest.read(
    {
      after: maybe(natural),
      epoch: maybe(identifier),
      limit: maybe(between(1, 500)),
      wait_ms: maybe(between(0, 1000)),
    },
    returns<
      | { epoch: string; events: RegistryEvent[]; cursor: Cursor; tail: number; more: boolean; earliest: number }
      | { cursor_expired: { epoch: string; cursor: Cursor; earliest: number } }
    >(),
  ),
  "tasks.list": onRequest.read(
    page(256),
    returns<{ revision: number; sessions: TaskSession[]; next_after: string | null }>(),
  ),
  /** By agent id, for the agents that have any. */
  "radar.survey.tasks": read({}, returns<{ tasks: Record<string, NonNullable<Published["tasks"]>> }>(), {
    retry: "never",
  }),
  "radar.survey.agent": read(oneNamed, returns<Published>(), { retry: "never" }),
  "radar.agent.enrol": act(oneNamed, oneAgent),
};

/** Written out, a snapshot says how fresh it is. */
export type Lease = Publisher &
  Pick<Snapshot<unknown>, "generation" | "sequence" | "lease_ms" | "observed_at"> & {
    received_at: string;
    expires_at: string;
    restored: boolean;
    freshness: "fresh" | "stale";
  };

export interface ChannelView<V> {
  version: 1;
  agent_id: string;
  channel: ChannelName;
  /** Only the reply to its own writer carries handles. */
  writer: Omit<Writer, "handle"> & { handle?: string };
  snapshot?: Lease & { handle?: string; snapshot: V };
}

export interface ContextView {
  version: 1;
  agent_id: string;
  writer: Omit<Writer, "handle">;
  context: Lease & { session: string | null };
}

export type RegistrationView = Pick<
  Registration,
  "agent_id" | "source" | "incarnation" | "session" | "owner" | "run" | "label" | "location"
> & {
  version: 1;
  registered_at: string;
  process_claimed: boolean;
  launch: { available: boolean; revision?: string | number };
};

type ValueOf<C extends ChannelName> = NonNullable<Registration["channels"][C]> extends Channel<infer V> ? V : never;

export type RegisteredAgent = { [C in ChannelName]: ChannelView<ValueOf<C>> | null } & {
  registration: RegistrationView;
  process: {
    claimed: boolean;
    claim?: Registration["process"];
    verification: "verified" | "absent" | "mismatched" | "unavailable";
  };
  context: ContextView | null;
};

export type EdgeView = Edge & { state?: "unbound" | "bound" | "unresolved"; freshness?: "fresh" | "stale" };

export interface SpawnRecord {
  id: string;
  method: "spawn.create";
  requester?: string;
  params: object;
  requested_at: string;
  expires_at: string;
  state: "started" | "completed";
  outcome?: "completed" | "refused" | "unknown";
  category?: "backend_unavailable" | "backend_refused" | "refused";
  message?: string;
  effects: string[];
  created?: { kind: "pane"; id: string };
  completed_at?: string;
}

export interface RegistryEvent {
  seq: number;
  kind: string;
  at: string;
  agent_id?: string;
  spawn?: string;
  request_id?: string;
}

export interface Cursor {
  epoch: string;
  sequence: number;
}

export interface TaskSession {
  session: string;
  connected: true;
  last_updated_at: number;
  tasks: Task[];
}

export interface RowRegistration {
  id: string;
  /** An unresolved row owns no pane: its `location` is only what it reported, and its controls refuse. */
  join: "joined" | "unresolved" | "ended";
  problem: string | null;
  /** Set for a managed worker, which only its owner may close or restart. */
  owner: string | null;
  enrolled: boolean;
  role: string | null;
  /** The start of its assignment's text. */
  assignment_text: string | null;
  execution: Freshness;
  assignment: Freshness;
  facts: Freshness;
}

/** What others have published of an agent. */
export interface Published {
  registry: RegisteredAgent | null;
  spawn: EdgeView | null;
  /** Null where nobody reports its tasks. An empty list is a report that there are none. */
  tasks: { source: "bus" | "facts"; current: boolean; tasks: Task[] } | null;
  /** Why the task bus is off, if it is. */
  bus_off: string | null;
}

declare module "../../protocol/methods.ts" {
  interface Methods extends Readonly<typeof REGISTRY_METHODS> {}
}

declare module "../../protocol/views.ts" {
  interface AgentDetails extends Published {}
  interface Agent {
    registration: RowRegistration | null;
  }
}

declare module "../../model/error-codes.ts" {
  interface ErrorCodes {
    // biome-ignore format: a list of words
    registry:
      | "backend_unavailable" | "cannot_enrol" | "daemon_absent" | "fenced" | "owner_pending"
      | "owner_result_invalid" | "owner_unavailable" | "pane_unlisted" | "registered" | "rejected";
  }
}
