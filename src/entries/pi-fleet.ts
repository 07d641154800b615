// Radar's fleet extension for Pi: the tools, the Fleet widget, the registry's channels and the cmux sidebar.
import { dirname } from "node:path";
import { STATE_DIR } from "../agents/extension-reporter.ts";
import { field, textAt } from "../agents/json.ts";
import { wakeWith } from "../agents/pi/message.ts";
import { CmuxSidebar } from "../client/cmux.ts";
import { type Connection, findDaemon } from "../client/connect.ts";
import { Daemon } from "../client/daemon.ts";
import { callTool, daemonDown, schemaOf, type ToolHost } from "../features/orchestration/commands/tool-calls.ts";
import { TOOLS, toolOrigin } from "../features/orchestration/commands/tools.ts";
import type { Context, Pi, ToolResult } from "../features/orchestration/pi-fleet/host.ts";
import { watchWorkers } from "../features/orchestration/pi-fleet/watch.ts";
import { Widget } from "../features/orchestration/pi-fleet/widget.ts";
import type { WorkersView } from "../features/orchestration/protocol.ts";
import { Publisher } from "../features/registry/client/publisher.ts";
import { type Execution, OWN_SOURCE } from "../features/registry/model/types.ts";
import { resolvePaths } from "../system/paths.ts";

const paths = resolvePaths({ ...process.env, XDG_STATE_HOME: dirname(STATE_DIR) });
/** How long a daemon that was cut off has to come back, in tries and between them. */
const REDIALS = 30;
const REDIAL_MS = 100;
/** The most that Pi's exit waits for Radar. */
const FAREWELL_MS = 300;
const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

// One copy acts, however often it is loaded. The publisher is the process's: a second would contest its pane.
const shared = globalThis as { radarFleet?: object | undefined; radarPublisher?: Publisher };

const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));
const result = (text: string): ToolResult => ({ content: [{ type: "text", text }], details: {} });

/** It never starts a daemon. */
async function dial(again: boolean): Promise<Connection> {
  for (let tries = again ? REDIALS : 1; tries > 0; tries--) {
    if (again) await pause(REDIAL_MS);
    const found = await findDaemon(paths);
    if (found) return found;
  }
  throw daemonDown();
}

function registerTools(pi: Pi, host: ToolHost): void {
  for (const command of TOOLS) {
    const { name, description } = command.tool;
    pi.registerTool({
      name,
      label: name,
      description,
      parameters: schemaOf(command),
      async execute(_id, args, signal, onUpdate) {
        const onProgress = (_seconds: number, message: string): void => onUpdate?.(result(message));
        const { text, failed } = await callTool(host, { name, args, signal, onProgress });
        // That is how Pi is told of a failed call.
        if (failed) throw new Error(text);
        return result(text);
      },
    });
  }
}

export default function radarFleet(pi: Pi): void {
  const self = {};
  const host: ToolHost = { origin: { ...toolOrigin(), pid: process.pid }, dial };
  let session: { over: AbortController; widget: Widget; sidebar: CmuxSidebar | null } | undefined;
  let view: WorkersView | null = null;
  let state: "idle" | "working" | "blocked" = "idle";
  let running = false;
  let outcome: Execution["last_outcome"];

  const on = (name: string, handler: (event: unknown, context: Context) => unknown): void =>
    pi.on(name, async (event, context) => {
      try {
        if (name === "session_start") shared.radarFleet ??= self;
        if (shared.radarFleet === self) await handler(event, context);
      } catch {
        // Nothing of Radar's may break Pi.
      }
    });

  function showAmbient(): void {
    const workers = (view?.workers ?? []).map((worker) => ({
      ...worker,
      name: worker.agent_id,
      reason: worker.status === "failed" ? "error" : null,
    }));
    session?.sidebar?.show([{ id: "self", name: "", state }, ...workers], "self");
  }

  /** A Pi in no pane that Radar watches has no queue, and fetches its messages itself once it is at rest. */
  function collect(): void {
    if (!session || !view?.news || state !== "idle") return;
    view = { ...view, news: false };
    const daemon = new Daemon(dial);
    daemon
      .call("radar.workers.collect", { from: host.origin })
      .then(({ message }) => message && wakeWith(pi, message))
      .catch(() => {})
      .finally(() => daemon.close());
  }

  function enter(next: typeof state, waiting_reason?: string): void {
    state = next;
    void shared.radarPublisher?.publish("execution", { activity: state, waiting_reason, last_outcome: outcome });
    showAmbient();
    collect();
  }

  function publishFacts({ model }: Context): void {
    void shared.radarPublisher?.publish("facts", { model: model?.id, provider: model?.provider });
  }

  on("session_start", (_event, context) => {
    registerTools(pi, host);
    if (!context.hasUI) return;
    session?.over.abort();
    const [over, widget] = [new AbortController(), new Widget(context.ui)];
    session = { over, widget, sidebar: session?.sidebar ?? CmuxSidebar.open(`pi-${process.pid}`) };
    shared.radarPublisher ??= new Publisher({ source: OWN_SOURCE }, paths);
    const id = context.sessionManager.getSessionId();
    void shared.radarPublisher.setSession(UUID.test(id) ? id : null);
    publishFacts(context);
    enter("idle");
    const onView = (next: WorkersView | null): void => {
      widget.show((next ?? view)?.workers ?? [], next === null);
      view = next;
      showAmbient();
      collect();
    };
    void watchWorkers(host, onView, over.signal).catch(() => {});
  });
  on("session_shutdown", async (event) => {
    const ending = session;
    [shared.radarFleet, session] = [undefined, undefined];
    ending?.over.abort();
    ending?.widget.show([]);
    const retired = textAt(event, "reason") === "quit" ? shared.radarPublisher?.close() : undefined;
    await Promise.race([Promise.all([ending?.sidebar?.close(), retired]), pause(FAREWELL_MS)]);
  });
  on("model_select", (_event, context) => publishFacts(context));
  on("agent_start", () => {
    running = true;
    enter("working");
  });
  on("ui_prompt_start", (event) =>
    enter("blocked", !running ? "dialog" : textAt(event, "kind") === "confirm" ? "permission" : "question"),
  );
  on("ui_prompt_end", () => enter(running ? "working" : "idle"));
  on("turn_end", (event) => {
    outcome = { result: textAt(event, "message", "stopReason") === "error" ? "error" : "completed" };
  });
  on("agent_settled", (event) => {
    if (field(event, "aborted")) outcome = { result: "aborted" };
    running = false;
    enter("idle");
  });
}
