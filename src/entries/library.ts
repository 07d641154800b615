// What `import … from "agent-radar"` gives.
import { type ConnectOptions, connectWith, type Radar } from "../client/library/radar.ts";
import { RadarError as DeclaredError } from "../model/errors.ts";
import { METHODS } from "./methods.ts";

export type { CallOptions, Input } from "../client/library/commands.ts";
export type { Cancellable, ConnectOptions, Radar } from "../client/library/radar.ts";
export type { Update } from "../client/library/subscription.ts";
export {
  createPublisher,
  type Publisher,
  type PublisherOptions,
  type Standing,
} from "../features/registry/client/publisher.ts";
export type { Assignment, ChannelName, Execution, Facts, Task } from "../features/registry/model/types.ts";
export type { EdgeView, RegisteredAgent, RegistryEvent, TaskSession } from "../features/registry/protocol.ts";
export type { BlockReason, State } from "../model/state.ts";
export type { Method, Params, Results } from "../protocol/methods.ts";
export type * from "../protocol/views.ts";
// Its features' declarations add their methods and fields to the types above.
export type {} from "./methods.ts";

/** A program may make one with a code of its own. */
export type RadarError = DeclaredError;
export const RadarError = DeclaredError as new (code: string, message: string) => RadarError;

/** Connects to this user's daemon, and starts it if need be. */
export const connect = (options: ConnectOptions = {}): Promise<Radar> => connectWith(METHODS, options);
