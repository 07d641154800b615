// What goes into an update, and what comes out.
import type { Push } from "../protocol/views.ts";
import type { Size } from "../terminal/frame.ts";
import type { Input } from "../terminal/input.ts";
import type { Dashboard, Message } from "./state.ts";

export type Event =
  | Input
  | Push
  | { type: "resized"; size: Size }
  | { type: "disconnected"; cause: string }
  | { type: "kinds"; kinds: string[] }
  | { type: "launched"; id: string }
  | { type: "viewEnded"; failure: string | null }
  | { type: "reported"; message: Message }
  | { type: "expired"; message: Message };

/** What the daemon is asked to do. */
export type Request =
  | { type: "view"; id: string; mode: "open" | "attach" }
  | { type: "listKinds" }
  | { type: "launch"; program: string; directory: string }
  | { type: "start" | "restart" | "stop" | "forget" | "dismiss"; id: string }
  | { type: "recover" };

export type Effect =
  | Request
  | { type: "quit" | "suspend" }
  | { type: "notify"; sequence: string }
  | { type: "expire"; message: Message; afterMs: number };

export type Step = [state: Dashboard, ...effects: Effect[]];
