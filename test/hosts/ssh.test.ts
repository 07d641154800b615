// Another machine through a real sshd, with the link cut at the worst moments.
import { existsSync, readFileSync, renameSync } from "node:fs";
import { hostname, userInfo } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { block } from "../dashboard/real.ts";
import { hostBecomes, SSHD, startFleets, startSshd } from "./rig.ts";

if (!SSHD) console.warn("The tests over SSH are skipped: install openssh-server.");

test.skipIf(!SSHD)("each way that a first connection fails says what to do, and adds nothing", async () => {
  const [here, there] = startFleets();
  const network = await startSshd(here, there);
  const refusal = async (code, words) =>
    expect(await here.json(["host", "add", "box", "devbox"])).toMatchObject({
      status: 1,
      error: { code, message: expect.stringContaining(words) },
    });

  await refusal("host_key_unknown", 'Run "ssh devbox" once');
  expect(existsSync(network.knownHosts)).toBe(false);
  network.trust(network.otherKey);
  await refusal("host_key_changed", "can mean an attack");
  network.trust();
  await refusal("login_refused", "ssh-add");
  network.authorise();
  renameSync(join(there.bin, "radar"), join(there.home, "elsewhere"));
  await refusal("radar_missing", "npm install -g agent-radar@");
  there.script("radar", `echo '{"type":"radar-bridge","revision":99,"version":"9.0.0"}'; cat`);
  await refusal("radar_mismatched", "(9.0.0)");
  network.cut();
  await refusal("host_unreachable", 'Check that "ssh devbox" works');
  expect((await here.ok(["host", "list"])).hosts).toEqual([]);

  network.mend();
  const { host } = await here.ok(["host", "add", "box", "devbox", "--radar", "~/elsewhere"]);
  expect(host).toMatchObject({ status: "current", identity: `${userInfo().username}@${hostname()}` });
});

test.skipIf(!SSHD)("one connection carries everything, and a cut in it loses and repeats nothing", async () => {
  const [here, there] = startFleets();
  here.env.SECRET = "of the laptop";
  const network = await startSshd(here, there);
  network.trust();
  network.authorise();
  await here.ok(["host", "add", "box", "devbox"]);
  const { statesOf, pushes } = await here.subscribe();
  const announced = () => pushes.filter(({ type }) => type === "attention");

  const { agent } = await here.ok(["launch", "claude", "--host", "box", "--name", "api", "--cwd", "project"]);
  expect(agent).toMatchObject({ name: "box/api", host: "box", state: "idle", cwd: there.project });
  const variables = readFileSync(`/proc/${agent.pid}/environ`, "utf8");
  expect(variables).toContain(`HOME=${there.home}\0`);
  expect(variables).not.toContain("SECRET");
  const [api, docs] = [there.agent("api"), await there.launch("docs")];
  expect((await here.ok(["daemon", "status", "--host", "box"])).daemon.pid).toBe(there.daemonRecord().pid);
  expect(network.connections).toBe(1);

  // The prompt and the harness arrive, and their answers never do.
  network.deaf = true;
  const prompted = here.json(["agent", "prompt", "box/api", "only once", "--wait"]);
  const added = here.json(["harness", "add", "nightly", "generic", "--host", "box", "--", "-c", "true"]);
  const waited = here.json(["agent", "wait", "box/docs", "--until", "blocked"]);
  await api.becomes("done");
  await expect.poll(async () => (await there.call("radar.harness.list")).harnesses).toHaveLength(1);
  network.cut();
  await hostBecomes(here, "box", { status: "stale" });
  await block(docs);
  const { stdout, stderr } = await here.radar(["ls"]);
  expect(stdout).toMatch(/box\/docs +claude +idle/);
  expect(stderr).toContain("box is stale");
  expect(await here.json(["stop", "box/docs"])).toMatchObject({ error: { code: "host_unavailable" } });

  network.mend();
  const { delivery, wait } = await prompted;
  expect([delivery.status, delivery.agent, wait.state]).toEqual(["accepted", "box/api", "done"]);
  expect(await api.prompts()).toEqual(["only once"]);
  expect((await here.ok(["op", "get", delivery.id])).operation).toMatchObject({
    target: "box/api",
    asked_by: { type: "person" },
  });
  expect(await added).toMatchObject({ status: 0, harness: { name: "nightly" } });
  expect(await waited).toMatchObject({ status: 0, wait: { state: "blocked" } });
  await expect.poll(announced).toHaveLength(1);

  // The next event shows that nothing else was on its way.
  await api.order({ prompt: "again" });
  await expect.poll(announced).toHaveLength(2);
  expect(announced().map(({ agent, missed }) => [agent.name, missed?.map(({ name }) => name)])).toEqual([
    ["box/docs", ["box/docs", "box/api"]],
    ["box/api", undefined],
  ]);
  await expect
    .poll(() => readFileSync(join(here.home, "desktop.log"), "utf8").trim().split("\n"))
    .toEqual([
      expect.stringContaining("2 agents need you box/docs is blocked, box/api is done"),
      expect.stringContaining("box/api is done"),
    ]);
  expect(statesOf("box/docs")).toEqual(["starting", "idle", "blocked"]);
});
