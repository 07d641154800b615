import type { History, Peek, ViewEnd } from "./screens.ts";
import type { Agent, AgentDetails, Pane, View } from "./views.ts";

export interface ScreenResults {
  "radar.view.open": { view: View };
  /** The running agent that needs the user most; if they are looking at one that does, the one after it. */
  "radar.view.next": { agent: Agent | null };
  /** Null for a view that the daemon does not know. */
  "radar.view.wait": { end: ViewEnd | null };
  "radar.view.close": { end: ViewEnd | null };
  /** What attaches a new terminal to the pane's server, as an ordinary client. */
  "radar.view.command": { argv: string[] };
  "radar.screen.peek": { peek: Peek };
  "radar.screen.fit": object;
  "radar.screen.history": History;
  "radar.screen.page": object;
  /** The panes that hold no agent. `running` is the command line in the foreground. */
  "radar.survey.panes": { panes: (Pane & { running: string | null })[] };
  /** By agent id, for the agents that have any. */
  "radar.survey.tasks": { tasks: Record<string, NonNullable<AgentDetails["tasks"]>> };
  /** Those of the agents whose program has been replaced. */
  "radar.survey.binaries": { stale: string[] };
  "radar.survey.agent": Omit<AgentDetails, "process">;
  "radar.attention.mute": { agent: Agent };
  "radar.attention.snooze": { agent: Agent };
}
