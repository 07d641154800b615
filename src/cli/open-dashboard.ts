import { connect } from "../client/connect.ts";
import { runDashboard } from "../dashboard/run.ts";
import { needTerminal } from "./output.ts";

/** What keeps the daemon from starting is said in a line, before the screen is taken over. */
export async function openDashboard(options: { popup?: boolean; banner?: string }): Promise<void> {
  needTerminal();
  const { client, daemon } = await connect();
  // The first frame does not wait for tmux. Whatever keeps it from starting shows at the first launch.
  const starting = options.popup ? Promise.resolve() : client.call("radar.server.start", {});
  void starting.catch(() => {}).finally(() => client.close());
  await runDashboard({ ...options, problems: daemon.problems });
}
