// Compiled against the installed package, as an ES module and as CommonJS, and never run.
import { type Agent, connect, createPublisher, type Params, RadarError, type State } from "agent-radar";

export async function use(): Promise<unknown[]> {
  const radar = await connect();
  const agents: Agent[] = await radar.agents.list();
  const { agent } = await radar.launch({ kind: "claude" });
  const state: State = (await radar.agent.wait({ agent: agent.id, until: ["idle"] })).wait.state;
  await radar.agent.sendKeys({ agent: "a", keys: ["Enter"] }, { id: "once" });
  await radar.workspace.create({ name: "shop" });
  await radar.process.list();
  for await (const update of radar.subscribe()) if (update.type === "changes") agents.push(...update.changed);
  const page: Params<"agent.list"> = { limit: 5 };
  const next: string | null = (await radar.call("agent.list", page)).next;
  const publisher = createPublisher({ source: "test" });

  // @ts-expect-error: the text is missing
  await radar.agent.prompt({ agent: "a" });
  // @ts-expect-error: no such mode
  await radar.agent.prompt({ agent: "a", text: "hi", if_busy: "shout" });
  // @ts-expect-error: the params are missing
  await radar.agent.stop();
  // @ts-expect-error: a limit is a number
  await radar.call("agent.list", { limit: "5" });
  // @ts-expect-error: another channel's field
  await publisher.publish("facts", { activity: "idle" });
  const isLater = (error: unknown): boolean => error instanceof RadarError && error.code === "of_a_later_release";
  return [state, next, isLater, new RadarError("code", "message").code];
}
