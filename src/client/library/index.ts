// What `import … from "agent-radar"` gives.
export { RadarError } from "../../model/errors.ts";
export type { Assignment, ChannelName, Execution, Facts } from "../../model/registry/types.ts";
export type { BlockReason, State } from "../../model/state.ts";
export type { Method, Params, Results } from "../../protocol/methods.ts";
export type { EdgeView, RegisteredAgent, RegistryEvent, Task, TaskSession } from "../../protocol/publishers.ts";
export type * from "../../protocol/views.ts";
export type { CallOptions, Input } from "./commands.ts";
export { createPublisher, type Publisher, type PublisherOptions, type Standing } from "./publisher.ts";
export { type Cancellable, type ConnectOptions, connect, type Radar } from "./radar.ts";
export type { Update } from "./subscription.ts";
