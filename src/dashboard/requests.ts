// Carries out requests to the daemon, and turns the answers into events.
import type { Client } from "../client/client.ts";
import { runView, thisTerminal } from "../client/view.ts";
import { messageOf, RadarError } from "../model/errors.ts";
import { plural } from "../model/words.ts";
import type { Started } from "../protocol/methods.ts";
import type { View } from "../protocol/views.ts";
import { distFile } from "../system/build.ts";
import type { Event, Request } from "./events.ts";
import type { Message } from "./state.ts";

export interface Surroundings {
  /** Null while the connection is down. */
  client: Client | null;
  /** The dashboard is a switcher, in a popup of some tmux. */
  inPopup: boolean;
  dispatch(event: Event): void;
  lendTerminal(use: () => Promise<void>): Promise<void>;
  /** Aborts when the dashboard ends. */
  signal: AbortSignal;
}

/** Never rejects: a failure becomes an event too. */
export async function send(request: Request, surroundings: Surroundings): Promise<void> {
  const { client, dispatch } = surroundings;
  try {
    if (!client) throw new RadarError("disconnected", "The daemon cannot be reached, so nothing was sent.");
    await carryOut(request, client, surroundings);
  } catch (error) {
    const text = messageOf(error);
    if (request.type === "view") dispatch({ type: "viewEnded", failure: text });
    else dispatch({ type: "reported", message: { tone: "error", text } });
  }
}

/** A popup would shrink the agent to its own size, and could not close. So the view gets a window beneath it. */
async function attachInWindow(client: Client, id: string, unused: View): Promise<void> {
  if (unused.id) await client.call("radar.view.close", { id: unused.id });
  const { agent } = await client.call("radar.agent.get", { agent: id });
  const { openCallersWindow } = await import("../mux/tmux/transport.ts");
  await openCallersWindow(agent.name, [process.execPath, distFile("radar.js"), "attach", id]);
}

async function carryOut(request: Request, client: Client, surroundings: Surroundings): Promise<void> {
  const { dispatch, lendTerminal, signal } = surroundings;
  const report = (
    text: string,
    notes: string[] = [],
    tone: Message["tone"] = notes.length ? "warning" : "info",
  ): void => dispatch({ type: "reported", message: { tone, text: [text, ...notes].join(" ") } });
  const followStart = async (done: string, { agent, notes }: Started): Promise<void> => {
    report(`${done} ${agent.name}.`, notes);
    await client.call("radar.agent.ready", { agent: agent.id });
  };

  switch (request.type) {
    case "view": {
      const view = (await client.call("radar.view.open", { agent: request.id, mode: request.mode, ...thisTerminal() }))
        .view;
      if (view.how === "attach" && surroundings.inPopup) await attachInWindow(client, request.id, view);
      else if (view.how === "attach") await lendTerminal(async () => void (await runView(view, signal)));
      return dispatch({ type: "viewEnded", failure: null });
    }
    case "listKinds":
      return dispatch({ type: "kinds", kinds: (await client.call("radar.kinds", {})).kinds });
    case "launch": {
      const started = await client.call("radar.agent.launch", { kind: request.program, cwd: request.directory });
      dispatch({ type: "launched", id: started.agent.id });
      return followStart("Launched", started);
    }
    case "start":
      return followStart("Started", await client.call("radar.agent.start", { agent: request.id }));
    case "restart":
      return followStart("Restarted", await client.call("radar.agent.restart", { agent: request.id }));
    case "stop":
      return report(`Stopped ${(await client.call("radar.agent.stop", { agent: request.id })).agent.name}.`);
    case "forget":
      return report(`Forgot ${(await client.call("radar.agent.forget", { agent: request.id })).agent.name}.`);
    case "dismiss":
      await client.call("radar.agent.dismiss", { agent: request.id });
      return;
    case "recover": {
      const { agents, notes, failed } = await client.call("radar.agent.recover", {});
      const failures = failed.map(({ name, message }) => `${name}: ${message}`);
      const text = `Brought back ${plural(agents.length, "agent")}.`;
      return report(text, [...failures, ...notes], failed.length > 0 ? "error" : undefined);
    }
  }
}
