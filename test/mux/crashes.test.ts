// The ways in which tmux 3.3a crashes while a control client is there, and what it never frees.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { OwnTransport } from "../../src/mux/tmux/own.ts";
import { TmuxServer } from "../../src/mux/tmux/server.ts";
import { startFleet, TMUX } from "../support/fleet.ts";

const SLEEP = ["sleep", "600"];
const RIBBON = { left: "", urgent: "", right: "", flash: false };

function connect(home) {
  const socket = join(home, "socket");
  const settings = { userConfig: join(home, "none"), processes: null, lastProcess: () => null, onProblem() {} };
  const transport = new OwnTransport({ socket, binary: TMUX, ...settings });
  onTestFinished(() => transport.close());
  return { transport, server: new TmuxServer({ name: "test", socket, own: true, transport, scratch: () => home }) };
}

async function startServer() {
  const { home } = startFleet();
  const { server, transport } = connect(home);
  await server.start();
  await transport.run([["set", "-g", "default-command", "exec cat"]]);
  const { pid } = await server.inventory();
  onTestFinished(() => void (stateOf(pid) === "gone" || process.kill(pid, "SIGKILL")));
  const panes = async () => (await server.inventory())?.panes;
  return {
    home,
    server,
    transport,
    pid,
    panes,
    infoOf: async (pane) => (await panes()).get(pane.id),
    /** Paused, it finds all that has happened meanwhile in one pass of its loop. */
    async whilePaused(act) {
      process.kill(pid, "SIGSTOP");
      await expect.poll(() => stateOf(pid)).toBe("T");
      await act();
      process.kill(pid, "SIGCONT");
    },
  };
}

function stateOf(pid) {
  try {
    return /\) (\w)/.exec(readFileSync(`/proc/${pid}/stat`, "utf8"))[1];
  } catch {
    return "gone";
  }
}

test.each(["viewer", "pane"])("a hop, and the close of its %s in the same moment", async (closed) => {
  const { home, server, panes, infoOf, whilePaused } = await startServer();
  const subject = async (name) => {
    const pane = await server.openTab({ name, directory: home }, null, SLEEP);
    return { pane, tab: (await infoOf(pane)).tab, isAgent: true };
  };
  const [first, second] = [await subject("first"), await subject("second")];
  const { id } = await server.viewers.open(first, { keys: { leaders: [], bindings: [] }, ribbon: RIBBON });
  const asked = [];
  await whilePaused(() => {
    asked.push(server.viewers.show(id, second, RIBBON));
    asked.push(closed === "pane" ? server.closePanes([second.pane]) : server.viewers.close(id));
    return new Promise(setImmediate);
  });
  await Promise.allSettled(asked);
  expect((await panes())?.size).toBe(closed === "pane" ? 1 : 2);
});

test.each(["tabs", "splits"])("shells in %s that exit in the same moment", async (layout) => {
  const { home, server, panes, infoOf, whilePaused } = await startServer();
  const agent = await server.openTab({ name: "agent", directory: home }, null, SLEEP);
  const first = await server.openTab({ name: "shells", directory: home }, null, []);
  const [{ id }] = (await infoOf(first)).workspaces;
  // It crashes unless it happens to notice the first one last.
  const others = [];
  while (others.length < 4)
    others.push(await (layout === "tabs" ? server.openTab({ id }, null, []) : server.split(first, "right", home, [])));
  const pids = await Promise.all([first, ...others].map(async (pane) => (await infoOf(pane)).pid));
  await whilePaused(async () => {
    for (const pid of pids) {
      process.kill(pid, "SIGKILL");
      await expect.poll(() => stateOf(pid)).toBe("Z");
    }
  });
  await expect.poll(async () => [...((await panes())?.keys() ?? ["no server"])]).toEqual([agent.id]);
});

test("a shell's pane stays for a user who has asked for that", async () => {
  const { home, server, transport, infoOf } = await startServer();
  await transport.run([["set", "-gw", "remain-on-exit", "on"]]);
  const pane = await server.openTab({ name: "shells", directory: home }, null, []);
  process.kill((await infoOf(pane)).pid, "SIGKILL");
  await expect.poll(() => infoOf(pane)).toMatchObject({ dead: true });
});

test("tries at connecting that a paused server left waiting", async () => {
  const { home, server, transport, pid, whilePaused } = await startServer();
  await server.openTab({ name: "agent", directory: home }, null, SLEEP);
  transport.close();
  const next = connect(home);
  const children = () => readFileSync(`/proc/self/task/${process.pid}/children`, "utf8").split(" ");
  const waiting = () => readFileSync("/proc/net/unix", "utf8").split(join(home, "socket")).length;
  await whilePaused(async () => {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => void vi.useRealTimers());
    for (let tries = 0; tries < 8; tries++) {
      const [before, others] = [waiting(), children()];
      const tried = next.transport.reach().catch((error) => error.code);
      // One connection is the probe's. The client sleeps once it has said who it is.
      const isAsleep = () => children().some((child) => !others.includes(child) && stateOf(child) === "S");
      while (waiting() < before + 2 || !isAsleep()) await new Promise((resolve) => setImmediate(resolve));
      vi.advanceTimersByTime(5000);
      expect(await tried).toBe("server_unresponsive");
    }
    vi.useRealTimers();
  });
  expect(await next.server.inventory().catch((error) => error)).toMatchObject({ pid });
});

test("closing panes and fitting them does not make the server grow", async () => {
  const { home, server, transport, pid } = await startServer();
  const pane = await server.openTab({ name: "agent", directory: home }, null, SLEEP);
  const kilobytes = () => Number(/RssAnon:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]);
  const work = async (rounds) => {
    for (let round = 0; round < rounds; round++) {
      await server.screens.fit(pane, { columns: 110, rows: 40 });
      await server.screens.unfit(pane);
      // What every close sets off, without the cost of a process.
      await transport.run(Array.from({ length: 5 }, () => ["set-hook", "-R", "after-kill-pane"]));
    }
    return kilobytes();
  };
  const before = await work(15);
  expect((await work(80)) - before).toBeLessThan(80);
});
