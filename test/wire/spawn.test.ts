import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/fleet.ts";
import { isAlive } from "../support/processes.ts";
import { outcome, startDaemon } from "./daemon.ts";
import { birthOf, Peer } from "./peer.js";

/** A lead in a pane of the daemon's server, with a fresh session. */
async function startLead() {
  const daemon = await startDaemon();
  const { fleet, call } = daemon;
  const { location, pid } = await (await fleet.launch("lead")).get();
  const TMUX = `${fleet.tmux("radar", "display", "-p", "#{socket_path}")},0,0`;
  const lead = new Peer({ ...fleet.env, TMUX, TMUX_PANE: location.pane.split(":").at(-1) });
  expect((await lead.register({ process: birthOf(pid) })).location).toEqual(location);
  const session = randomUUID();
  await lead.context(session);

  const requestFor = (label) => ({
    parent: lead.agent_id,
    parent_session_id: session,
    executable: process.execPath,
    argv: [join(ROOT, "test/wire/worker.js"), label],
    cwd: fleet.project,
    env: { WORKER_SETTING: "private" },
  });
  async function spawnWorker(label) {
    const id = randomUUID();
    const created = await call("spawn.create", { request: requestFor(label) }, id);
    const edge = async () => (await call("spawn.get", { request_id: id })).spawn;
    await expect.poll(edge).toMatchObject({ state: "bound", freshness: "fresh" });
    const { source, incarnation } = (await edge()).bound;
    const closing = { spawn_request_id: id, source, incarnation, intent: "complete" };
    return { id, created, edge, closing, ...JSON.parse(readFileSync(join(fleet.project, `${label}.json`), "utf8")) };
  }
  const panes = async () => (await call("mux.observe")).inventory.panes.map((pane) => pane.location.pane_id);
  return { ...daemon, location, requestFor, spawnWorker, panes };
}

test("a child starts once beside its parent, binds with its token, and is closed only in its own name", async () => {
  const { call, registered, location, requestFor, spawnWorker, panes } = await startLead();
  const request = requestFor("w");
  const { id, created, edge, closing, token, pid, setting } = await spawnWorker("w");
  expect(setting).toBe("private");
  const { pane } = created.spawn.location;
  expect(created).toMatchObject({
    request: { id, method: "spawn.create", state: "completed", outcome: "completed", effects: expect.any(Array) },
    spawn: {
      version: 2,
      request_id: id,
      parent: request.parent,
      created: "completed",
      launched: "completed",
      location: { workspace: location.workspace, tab: location.tab },
      exit_observation: { state: "unknown" },
    },
  });
  expect((await call("spawn.create", { request }, id)).request).toEqual(created.request);
  expect(await outcome(call("spawn.create", { request: requestFor("other") }, id))).toBe("refused");
  expect(await panes()).toEqual([location.pane, pane]);
  expect(await call("spawn.list")).toEqual({ spawns: [await edge()], next: null });
  const shown = [
    created,
    ...(await Promise.all(["spawn.list", "agent.list", "events.read"].map((read) => call(read)))),
  ];
  expect(JSON.stringify(shown)).not.toMatch(new RegExp(`${token}|WORKER_SETTING|worker\\.js`));
  expect(await outcome(registered({ spawn_token: token }))).toBe("refused");

  expect(await outcome(call("spawn.close", { ...closing, incarnation: randomUUID() }))).toBe("refused");
  expect(isAlive(pid)).toBe(true);
  const closeId = randomUUID();
  const closed = await call("spawn.close", closing, closeId);
  expect(closed).toMatchObject({ close: { outcome: "completed", intent: "complete", pane } });
  expect(await call("spawn.close", closing, closeId)).toEqual(closed);
  await expect.poll(() => isAlive(pid)).toBe(false);
  await expect.poll(panes).toEqual([location.pane]);

  const inventory = (await call("mux.observe")).inventory;
  expect(inventory.workspaces).toMatchObject([{ workspace_id: location.workspace, label: expect.any(String) }]);
  expect(inventory.tabs).toMatchObject([{ tab_id: location.tab, workspace_id: location.workspace }]);
});

test("a child that exits loses its pane and keeps its status, and a spawn needs its parent's word", async () => {
  const { fleet, call, registered, location, requestFor, spawnWorker, panes } = await startLead();
  const create = (changes) => outcome(call("spawn.create", { request: { ...requestFor("never"), ...changes } }));
  const paneless = await registered();
  const session = randomUUID();
  await paneless.context(session);
  expect(await create({ parent: randomUUID() })).toBe("not_found");
  expect(await create({ parent_session_id: session })).toBe("refused");
  expect(await create({ parent: paneless.agent_id, parent_session_id: session })).toBe("refused");
  expect(await create({ executable: "node" })).toBe("bad_params");
  expect(await create({ env: { PI_RADAR_SPAWN_TOKEN: "mine" } })).toMatch(/^(bad_params|refused)$/);
  expect(await outcome(call("spawn.get", { request_id: randomUUID() }))).toBe("not_found");

  const { created, edge, closing } = await spawnWorker("w");
  fleet.tmux("radar", "send-keys", "-t", created.spawn.location.pane.split(":").at(-1), "7", "Enter");
  const exit_observation = { state: "exited", code: 7, signal: null };
  await expect.poll(edge).toMatchObject({ exit_observation });
  const killed = await spawnWorker("k");
  process.kill(killed.pid, "SIGKILL");
  await expect.poll(killed.edge).toMatchObject({ exit_observation: { state: "exited", code: null, signal: 9 } });
  await expect.poll(panes).toEqual([location.pane]);
  await fleet.killDaemon();
  await fleet.startDaemon();
  expect(await call("spawn.close", closing)).toMatchObject({ close: { outcome: "already_exited", exit_observation } });
});
