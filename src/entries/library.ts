// What `import … from "agent-radar"` gives.

export type { CallOptions, Input } from "../client/library/commands.ts";
export { type Cancellable, type ConnectOptions, connect, type Radar } from "../client/library/radar.ts";
export type { Update } from "../client/library/subscription.ts";
export {
  createPublisher,
  type Publisher,
  type PublisherOptions,
  type Standing,
} from "../features/registry/client/publisher.ts";
export type { Assignment, ChannelName, Execution, Facts } from "../features/registry/model/types.ts";
export type { EdgeView, RegisteredAgent, RegistryEvent, Task, TaskSession } from "../features/registry/protocol.ts";
export { RadarError } from "../model/errors.ts";
export type { BlockReason, State } from "../model/state.ts";
export type { Method, Params, Results } from "../protocol/methods.ts";
export type * from "../protocol/views.ts";
