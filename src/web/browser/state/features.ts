// How a feature adds to the client. Its views are loaded on first use: see ui/lazy.tsx.
import type { LucideIcon } from "lucide-preact";
import type { ComponentType } from "preact";
import type { ShownWork } from "../../../model/shown-work.ts";
import type { Agent } from "../../../protocol/views.ts";

export type OfAgent = ComponentType<{ agent: Agent }>;
export type Fact = [label: string, value: string | null | undefined];

/** At `/PATH` and `/PATH/ID`. */
export interface WebPage {
  path: string;
  label: string;
  Icon: LucideIcon;
  View: ComponentType<{ id?: string | undefined }>;
  /** It has a place in a phone's tab bar. The others are under More. */
  primary?: boolean;
}

/** At `/agents/ID/PATH`. */
export interface AgentTab {
  path: string;
  label: string;
  View: OfAgent;
  has?(agent: Agent): boolean;
  /** The prompt box and the dialog give it their room. */
  alone?: boolean;
}

export interface WebFeature {
  pages?: WebPage[];
  tabs?: AgentTab[];
  /** What the agent is doing, or has done, in one line. */
  summary?(agent: Agent): string | null;
  /** Short figures, in a row and in an agent's heading. Each is one element, which may be empty. */
  Figures?: OfAgent;
  facts?(agent: Agent): Fact[];
  /** Buttons on an agent's card in the inbox. */
  Offers?: OfAgent;
  /** Buttons beneath an agent's diff. `isCurrent`: whether that is still its work. If not, the newer takes its place. */
  AfterReview?: ComponentType<{ agent: Agent; isCurrent(): Promise<boolean> }>;
  /** The button that lands some work, for other features to show. */
  Land?: ComponentType<{ work: ShownWork }>;
  /** Above the inbox and the fleet: what is wrong. */
  Alerts?: ComponentType;
  /** Above the fleet, and beside a wide inbox. */
  Panel?: ComponentType;
}

/** Filled once, by the entry. */
export const features: WebFeature[] = [];
