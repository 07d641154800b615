// Several machines as one fleet, over the command transport.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { block, finishTurn } from "../dashboard/real.ts";
import { addByCommand, hostBecomes, prefixOf, startFleets } from "./rig.ts";

const namesIn = ({ agents }) => agents.map(({ name }) => name).sort();

test("commands and tools reach another machine's agents, and each machine gives only its own", async () => {
  const [here, there] = startFleets();
  // A profile that prints, with no line end.
  writeFileSync(join(there.home, ".profile"), "printf 'Welcome {'\n", { flag: "a" });
  const [mine, theirs] = await Promise.all([here.launch("api"), there.launch("api")]);
  await Promise.all([addByCommand(here, "box", there), addByCommand(there, "laptop", here)]);
  expect(namesIn(await here.ok(["ls"]))).toEqual(["api", "box/api"]);
  expect(namesIn(await here.ok(["--host", "box", "ls"]))).toEqual(["box/api"]);
  expect(namesIn(await there.ok(["ls", "--host=local"]))).toEqual(["api"]);

  for (const [args, code, words] of [
    [["agent", "get", "box/laptop/api"], "not_found", "only its own"],
    [["agent", "get", "box/apo"], "not_found", 'On box: There is no agent "apo". Did you mean "api"?'],
    [["agent", "forget", "box/api"], "agent_running", "radar stop box/api"],
    [["doctor", "--host", "bax"], "not_found", 'Did you mean "box"?'],
    [["host", "add", "me", "--", ...prefixOf(here)], "host_is_local", "this same Radar"],
    [["host", "add", "box", "--", "true"], "name_taken", "radar host remove box"],
    [["host", "add", "deaf", "--", "sh", "-c", '"$@" </dev/null', "sh"], "transport_failed", "need -i"],
    [["host", "add", "none", "--", "no-such-program"], "transport_missing", "no-such-program"],
    [["host", "add", "none", "--", "/dev/null/x"], "transport_missing", "ENOTDIR"],
    [["host", "add", "a/b", "--", "true"], "bad_name", "cannot name a host"],
    [["worktree", "diff", "box/api"], "not_a_repository", there.project],
  ])
    expect((await here.json(args)).error, args.join(" ")).toEqual({ code, message: expect.stringContaining(words) });

  const sent = await here.ok(["agent", "prompt", "api", "--host", "box", "--file", "-", "--wait"], { input: "far" });
  expect(sent.delivery.agent).toBe("box/api");
  expect([await mine.prompts(), await theirs.prompts()]).toEqual([[], ["far"]]);

  const tool = (name, params) => here.call(`radar.tool.${name}`, params);
  expect((await tool("list_agents", {})).agents.map(({ agent_id }) => agent_id)).toEqual(["box/api", "api"]);
  expect(await tool("read_agent", { agent_id: "box/api" })).toMatchObject({ agent_id: "box/api", source: "answer" });
  const prompt = { from: { pid: (await mine.get()).pid }, agent_id: "box/api", prompt: "granted" };
  await expect(tool("prompt_agent", prompt)).rejects.toThrow("radar agent grant api box/api");
  expect((await here.ok(["agent", "grant", "api", "box/api"])).grant.over).toEqual(["box/api"]);
  await tool("prompt_agent", prompt);
  const askers = (await there.call("radar.op.list")).operations.map(({ asked_by }) => asked_by);
  expect(askers).toContainEqual({ type: "agent", name: "api", agent: null });
  const waited = await tool("wait_agent", { agent_ids: ["api", "box/api"] });
  expect([waited.outcome, ...waited.agents.map(({ agent_id }) => agent_id)]).toEqual(["reached", "api", "box/api"]);
  expect(await theirs.prompts()).toEqual(["far", "granted"]);

  await here.ok(["stop", "box/api"]);
  expect((await here.ok(["agent", "forget", "--ended"])).agents).toEqual([]);
  await there.ok(["host", "remove", "laptop"]);
  expect(namesIn(await here.ok(["agent", "forget", "--ended", "--host", "box"]))).toEqual(["box/api"]);
  await expect.poll(async () => namesIn({ agents: await here.agents() })).toEqual(["api"]);
});

test("the last good rows outlast this daemon, and a daemon that was stopped there stays stopped", async () => {
  const [here, there] = startFleets();
  const api = await there.launch("api");
  await finishTurn(api);
  await addByCommand(here, "box", there);
  await here.ok(["daemon", "stop", "--host", "box"]);
  await hostBecomes(here, "box", { status: "stale", problem: { code: "daemon_stopped" } });

  await here.killDaemon();
  await here.startDaemon();
  const { announced } = await here.subscribe();
  await hostBecomes(here, "box", { problem: { message: expect.stringContaining("radar daemon start --host box") } });
  expect(await here.agents()).toMatchObject([{ name: "box/api", state: "done", stale: true }]);
  expect(there.daemonRecord()).toEqual({ stopped: true });
  const { wait } = await here.json(["agent", "wait", "box/api", "--timeout", "0"]);
  expect(wait).toMatchObject({ outcome: "no_signal", state: "unknown" });
  const { deliveries } = await here.json(["agent", "prompt", "--to", "box/api", "--to", "nobody", "hello"]);
  expect(deliveries.map(({ reason }) => reason)).toEqual(["host-unavailable", "not-found"]);

  await here.ok(["daemon", "start", "--host", "box"]);
  await here.agent("box/api").becomes({ state: "done", stale: false });
  await block(api);
  await expect.poll(announced).toEqual(["box/api blocked"]);
});

function pause(pid) {
  const resume = () => process.kill(pid, "SIGCONT");
  process.kill(pid, "SIGSTOP");
  return resume;
}

test("a host that hangs turns stale and delays no other, and every link is made anew after a sleep", async () => {
  const [here, slow, quick] = startFleets(2);
  await Promise.all([slow.launch("a"), quick.launch("b"), addByCommand(here, "slow", slow)]);
  await addByCommand(here, "quick", quick);
  // Meanwhile, another laptop sleeps.
  const [laptop] = startFleets(0);
  const dials = join(laptop.home, "dials");
  await laptop.ok([
    "host",
    "add",
    "quick",
    "--",
    laptop.script("dial", `echo >> ${dials}; exec "$@"`),
    ...prefixOf(quick),
  ]);
  const [wake, resume] = [pause(laptop.daemonRecord().pid), pause(slow.daemonRecord().pid)];
  const sleptAt = Date.now();

  const held = here.json(["agent", "prompt", "slow/a", "late"]);
  expect((await here.ok(["agent", "prompt", "quick/b", "hello", "--wait"])).wait.state).toBe("done");
  await hostBecomes(here, "slow", { status: "stale", problem: { code: "host_slow" } });
  expect(await here.agents()).toMatchObject([
    { state: "idle", stale: true },
    { state: "done", stale: false },
  ]);
  resume();
  expect((await held).delivery.status).toBe("accepted");
  await hostBecomes(here, "slow", { status: "current" });

  await expect.poll(() => Date.now() - sleptAt).toBeGreaterThan(5100);
  wake();
  await expect.poll(() => readFileSync(dials, "utf8")).toBe("\n\n");
  await laptop.agent("quick/b").becomes({ state: "done", stale: false });
});
