import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connectTools } from "../orchestration/client.ts";
import { hostBecomes, prefixOf, startFleets } from "./rig.ts";

// On its second line, which the screen does not show: a message that quoted the tag would hang its reader too.
const HANG = "Work\n[hang]";

test("a worker on another host is its parent's, which hears of each thing once, across gaps and crashes", async () => {
  const [here, there] = startFleets();
  const gate = join(here.home, "closed");
  const gated = ["sh", "-c", `test ! -e ${gate} && exec "$@"`, "sh", ...prefixOf(there)];
  const [lead] = await Promise.all([here.launch("lead"), here.ok(["host", "add", "box", "--", ...gated])]);
  const tools = await connectTools(here, { as: lead });
  const from = { token: (await lead.log("start")).at(-1).env.RADAR_RUN_ID };
  let read = 0;
  /** The lead's next prompt, which must be its only new one. */
  async function message() {
    await expect.poll(async () => (await lead.prompts()).length).toBe(read + 1);
    await lead.becomes({ state: expect.stringMatching(/done|waiting/), queued: 0 });
    return (await lead.prompts())[read++];
  }
  const worker = there.agent("w");
  async function giveWork() {
    await tools.call("prompt_agent", { agent_id: "box/w", prompt: HANG });
    await worker.becomes("working");
  }
  const finish = (said) => worker.order({ finish: { last_assistant_message: said } });
  const told = (said) => `[Radar] Your worker box/w finished its turn (status: completed). Its answer:\n> ${said}\n`;

  expect(await tools.refusal("spawn_agent", { kind: "claude", host: "bax" })).toContain('Did you mean "box"?');
  expect(await tools.refusal("spawn_agent", { kind: "claude", host: "box", cwd: "gone" })).toContain("On box:");
  const spawned = await tools.call("spawn_agent", { kind: "claude", name: "w", host: "box", prompt: HANG });
  expect(spawned).toMatchObject({ agent_id: "box/w", cwd: there.home, notes: [expect.stringContaining("a message")] });
  await lead.becomes({ state: "waiting", detail: "for box/w", lineage: { workers: [{ name: "box/w" }] } });
  expect((await tools.call("list_agents", { mine: true })).agents).toMatchObject([
    { agent_id: "box/w", parent: "you" },
  ]);
  expect((await here.call("radar.workers.watch", { from })).workers).toMatchObject([{ agent_id: "box/w" }]);
  await expect(here.call("radar.tool.stop_agent", { agent_id: "box/w" })).rejects.toThrow("You did not spawn");
  await worker.becomes({ state: "working", lineage: { depth: 1 } });
  const theirs = { parent: (await lead.get()).id, lineage: { parent: "lead" } };
  expect([await here.agent("box/w").get(), (await here.agents()).find(({ host }) => host === "box")]).toMatchObject([
    theirs,
    theirs,
  ]);
  await finish("One");
  expect(await message()).toContain(told("One"));
  await here.agent("box/w").becomes({ state: "done", reported: true });

  // What it has seen for itself is no news.
  await giveWork();
  const waiting = tools.call("wait_agent", {});
  await tools.call("list_agents");
  await finish("Two");
  expect((await waiting).agents).toMatchObject([{ agent_id: "box/w", text: "Two" }]);
  await giveWork();
  await tools.call("interrupt_agent", { agent_id: "box/w" });

  // It finishes while this daemon is dead, its own is then killed too, and the link stays down for a while.
  await giveWork();
  writeFileSync(gate, "");
  await here.killDaemon();
  await finish("Three");
  await worker.becomes("done");
  await there.killDaemon();
  await here.startDaemon();
  await hostBecomes(here, "box", { status: "stale" });
  await lead.becomes({ state: "waiting", detail: "for box/w" });
  expect(await tools.refusal("spawn_agent", { kind: "claude", host: "box" })).toMatch(/^host_unavailable/);
  rmSync(gate);
  await here.call("radar.host.reconnect", { host: "box" });
  expect(await message()).toContain(told("Three"));

  await here.killDaemon();
  await here.startDaemon();
  await hostBecomes(here, "box", { status: "current" });
  await giveWork();
  await finish("Four");
  expect(await message()).toContain(told("Four"));

  // No budget counts another machine's spending.
  const { notes } = await here.call("radar.agent.budget", { agent: "lead", usd: 1000 });
  expect(notes.join()).toContain("box/w is on another machine");
  expect(await tools.refusal("spawn_agent", { kind: "claude", host: "box" })).toContain("under a budget");
  expect(await tools.refusal("prompt_agent", { agent_id: "box/w", prompt: "More" })).toContain("under a budget");
  const forked = await here.json(["agent", "fork", "box/w"], { env: { RADAR_RUN_ID: from.token } });
  expect(forked.error.code).toBe("forbidden");
  await here.call("radar.agent.budget", { agent: "lead", usd: null });

  await tools.call("stop_agent", { agent_id: "box/w" });
  await lead.becomes({ state: "done", lineage: { workers: [{ name: "box/w", running: false }] } });
  await here.call("radar.agent.forget", { agent: "box/w" });
  await lead.becomes({ lineage: null });
  expect((await lead.prompts()).length).toBe(read);

  // The command line spawns for its caller here, and depth goes on across the link.
  const { result } = await here.ok(["tool", "spawn_agent", "claude", "--name", "cli", "--host", "box"]);
  expect(result.agent_id).toBe("box/cli");
  const deep = { from: { parent: { key: "k", depth: 3 } }, kind: "claude", host: "box" };
  await expect(here.call("radar.tool.spawn_agent", deep)).rejects.toThrow("at most 3 deep");

  // Spawns that have no answer yet count too. These then fail there, for want of a folder.
  const { pid } = there.daemonRecord();
  process.kill(pid, "SIGSTOP");
  const tries = Array.from({ length: 17 }, () =>
    here.call("radar.tool.spawn_agent", { from, kind: "claude", host: "box", cwd: "gone" }).catch(({ code }) => code),
  );
  await Promise.race(tries).finally(() => process.kill(pid, "SIGCONT"));
  expect((await Promise.all(tries)).sort()).toEqual(["limit_reached", ...Array(16).fill("no_such_directory")]);
  expect((await there.agents()).map(({ name }) => name)).toEqual(["cli"]);
}, 120_000);
