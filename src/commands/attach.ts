// Commands that take the user to an agent.
import { callerPlace } from "../client/caller.ts";
import { codeOf } from "../model/errors.ts";
import { hasEnded } from "../model/state.ts";
import type { ViewEnd } from "../protocol/screens.ts";
import { distFile } from "../system/build.ts";
import { AGENT, type Command, type CommandResult, type Context, command, flag } from "./command.ts";
import { agentLine } from "./format/agent.ts";

async function visit(
  { daemon, openDashboard }: Context,
  name: string,
  mode: "attach" | "open" | "watch",
): Promise<CommandResult> {
  const { runView, thisTerminal } = await import("../client/view.ts");
  const { id } = (await daemon.call("radar.agent.get", { agent: name })).agent;
  const look = async (): Promise<ViewEnd | null> => {
    if (mode === "watch") return { intent: mode, target: { agent: id } };
    const { view } = await daemon.call("radar.view.open", { agent: id, mode, ...thisTerminal() });
    if (view.how !== "attach" || !view.id) return null;
    const status = await runView(view);
    return (await daemon.call("radar.view.close", { id: view.id, status })).end;
  };
  const end = await look();
  if (end && end.intent !== "back") await openDashboard({ resume: end });
  const json = await daemon.call("radar.agent.get", { agent: end && "agent" in end.target ? end.target.agent : id });
  return { json, text: hasEnded(json.agent.state) ? agentLine(json.agent) : "" };
}

const attach = command({
  name: "attach",
  summary: "Attach this terminal to an agent; Ctrl-q returns",
  example: "fix-login",
  access: "act",
  terminal: "needed",
  action: "attach",
  input: { agent: AGENT, readOnly: flag("watch without sending any key to the agent") },
  run({ agent, readOnly }, context) {
    context.needTerminal();
    return visit(context, agent, readOnly ? "watch" : "attach");
  },
});

const next = command({
  name: "next",
  summary: "Go to the agent that needs you most",
  access: "act",
  action: "next_urgent",
  input: {},
  async run(_input, context) {
    const { daemon } = context;
    const json = await daemon.call("radar.view.next", {});
    const { agent } = json;
    const onTerminal = process.stdin.isTTY && process.stdout.isTTY;
    // From a tmux key binding, any output would cover the pane until it is dismissed.
    if (!agent) return { json, text: onTerminal || !process.env.TMUX ? "No agent needs you." : "" };
    if (onTerminal) return visit(context, agent.id, "open");
    try {
      await daemon.call("radar.view.open", { agent: agent.id, mode: "focus", caller: callerPlace() });
    } catch (error) {
      if (codeOf(error) !== "no_client" || !process.env.TMUX) throw error;
      const { openCallersWindow } = await import("../mux/tmux/transport.ts");
      await openCallersWindow(agent.name, [process.execPath, distFile("radar.js"), "attach", agent.id]);
    }
    return { json, text: "" };
  },
});

export const ATTACH: Command[] = [attach, next];
