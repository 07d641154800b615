import { codeOf } from "../../model/errors.ts";
import type { Params, Results } from "../../protocol/methods.ts";
import type { Session } from "./session.ts";

type Waited = Results["radar.agent.wait"];

const STOPPED: Waited["wait"] = {
  outcome: "no_signal",
  state: "unknown",
  reason: null,
  detail: "the daemon is stopped",
};

/** Goes on through a crash, an upgrade, and a stop that is followed by a start, all within one timeout. */
export async function waitForAgent(session: Session, params: Params<"radar.agent.wait">): Promise<Waited> {
  const { timeout_ms, agent: name } = params;
  const began = performance.now();
  const left = (): number | undefined =>
    timeout_ms === undefined ? undefined : Math.max(0, Math.ceil(began + timeout_ms - performance.now()));
  let id: string | undefined;
  for (;;) {
    try {
      // By id, so that the wait follows a rename.
      id ??= (await session.call("radar.agent.get", () => ({ agent: name }))).agent.id;
      const agent = id;
      return await session.call("radar.agent.wait", () => ({ ...params, agent, timeout_ms: left() }));
    } catch (error) {
      if (codeOf(error) !== "daemon_stopped") throw error;
      if (left() === 0) return { wait: { ...STOPPED }, delivery: null };
    }
  }
}
