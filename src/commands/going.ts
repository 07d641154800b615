// Commands that take the user to an agent.
import { callerPlace } from "../client/caller.ts";
import { codeOf } from "../model/errors.ts";
import { hasEnded } from "../model/state.ts";
import { distFile } from "../system/build.ts";
import { AGENT, type Command, type Context, command, type Outcome } from "./command.ts";
import { agentLine } from "./format.ts";

async function visit({ daemon }: Context, name: string, mode: "attach" | "open"): Promise<Outcome> {
  const { runView, thisTerminal } = await import("../client/view.ts");
  const { id } = (await daemon.call("radar.agent.get", { agent: name })).agent;
  const { view } = await daemon.call("radar.view.open", { agent: id, mode, ...thisTerminal() });
  if (view.how === "attach") await runView(view);
  const json = await daemon.call("radar.agent.get", { agent: id });
  return { json, text: hasEnded(json.agent.state) ? agentLine(json.agent) : "" };
}

const attach = command({
  name: "attach",
  summary: "Take this terminal to an agent; Ctrl-q comes back",
  access: "act",
  input: { agent: AGENT },
  run({ agent }, context) {
    context.needTerminal();
    return visit(context, agent, "attach");
  },
});

const next = command({
  name: "next",
  summary: "Go to the agent that needs you most",
  access: "act",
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

export const GOING: Command[] = [attach, next];
