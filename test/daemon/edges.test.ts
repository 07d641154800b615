// Agents and panes that do what well-behaved ones do not.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startFleet } from "../support/fleet.ts";
import { startUserServer } from "../support/user-tmux.ts";

const RULE = "─".repeat(40);
const states = async (fleet) => (await fleet.agents()).map(({ name, state }) => `${name} ${state}`);

test("an agent that drops the first piece of a prompt is never sent the rest", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a", { quirks: "drop-first-paste" });
  const { delivery } = await fleet.json([
    "agent",
    "prompt",
    "a",
    "Do NOT run\nany of\nthese:\nrm -r build\ndrop table",
  ]);
  expect(delivery).toMatchObject({ status: "unconfirmed", reason: "dropped" });
  expect(await agent.input()).not.toMatch(/rm -r|\r/);
});

test("a launch whose reply from tmux is lost keeps its agent, and makes no second", async () => {
  const fleet = startFleet();
  await fleet.ok(["workspace", "create", "spare"]);
  const client = fleet.tmux("radar", "list-clients", "-F", "#{client_pid}");
  const cut = fleet.script("cut", `until ls ${fleet.env.SCRIPTED_DIR}/*.sock; do sleep 0.02; done; kill -9 ${client}`);
  fleet.tmux("radar", "set-hook", "-g", "after-new-session", `run-shell '${cut} >/dev/null 2>&1; true'`);
  const agent = await fleet.launch("a", { args: ["--workspace", "new"] });
  await agent.becomes("idle");
  expect(fleet.tmux("radar", "list-clients", "-F", "#{client_pid}")).not.toBe(client);
  expect(await states(fleet)).toEqual(["a idle"]);
});

test("a pane with its input off keeps its queue", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a");
  fleet.tmux("radar", "select-pane", "-d", "-t", "project:a");
  expect((await fleet.ok(["agent", "prompt", "a", "one"])).delivery).toMatchObject({
    status: "queued",
    reason: "input-off",
  });
  await fleet.ok(["agent", "prompt", "a", "two"]);
  fleet.tmux("radar", "select-pane", "-e", "-t", "project:a");
  await expect.poll(() => agent.prompts()).toEqual(["one", "two"]);
});

test("a Codex with no transcript open gets its receipt from the screen", async () => {
  const fleet = startFleet();
  const draw = (above, draft) =>
    `printf '\\033[H\\033[2J${above}\\n\\n${RULE}\\n› %s\\n${RULE}\\n  model · ~/project\\n  ? for shortcuts' "${draft}"`;
  const steps = [
    "stty raw -echo opost",
    draw("", ""),
    "text=$(head -c 5)",
    draw("", "$text"),
    "head -c 1",
    draw("• Working (1s • esc to interrupt)", ""),
    "cat >/dev/null",
  ];
  fleet.script("codex", steps.join("\n"));
  await fleet.ok(["launch", "codex"]);
  expect((await fleet.ok(["agent", "prompt", "codex", "hello"])).delivery).toMatchObject({
    status: "observed",
    turn: 1,
  });
});

test.each(["bash --norc", "exec bash --rcfile /dev/null"])(
  "a wrapper that ends with %s has exited, and its prompt is cancelled",
  async (ending) => {
    const fleet = startFleet();
    fleet.script(
      "claude",
      `printf '${RULE}\\n Trust this folder?\\n\\n ❯ No, exit\\n   Yes\\n\\n enter to confirm · esc to cancel\\n'; read line; ${ending}`,
    );
    const { delivery } = await fleet.ok(["launch", "claude", "--prompt", "touch marker"]);
    await fleet.agent("claude").type("Enter");
    await fleet.agent("claude").becomes("exited");
    expect((await fleet.ok(["op", "get", delivery.id])).operation.delivery.status).toBe("cancelled");
  },
);

test("an agent launched through a wrapper of another name is resumed as itself", async () => {
  const fleet = startFleet();
  const agent = fleet.agent(
    (await fleet.ok(["launch", fleet.script("cc-work", "exec claude --model big")])).agent.name,
  );
  const { session_id } = await agent.becomes({ kind: "claude", state: "idle" });
  await fleet.ok(["restart", "cc-work"]);
  expect((await agent.log("start")).at(-1).args.slice(-4)).toEqual(["--model", "big", "--resume", session_id]);
});

test("a start that fails for any other reason keeps the conversation", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a", { args: ["--", "--resume", "earlier"] });
  await fleet.ok(["stop", "a"]);
  fleet.script("claude", "echo network down; exit 1");
  expect((await fleet.json(["start", "a"])).error.message).toContain("network down");
  expect((await agent.get()).session_id).toBe("earlier");
});

test("an agent resumed by hand is the same agent, and a suspended one gives way to the next in its pane", async () => {
  const fleet = startFleet();
  const pane = startUserServer(fleet);
  const type = (line) => fleet.tmux("default", "send-keys", "-t", pane, line, "Enter");
  await fleet.startDaemon();
  type("claude");
  await expect.poll(() => states(fleet)).toEqual(["claude idle"]);
  const first = fleet.agent("claude");
  const { id, session_id } = await first.get();
  await first.order({ exit: 0 });
  await first.becomes({ state: "exited", retained: true });
  type(`claude --resume ${session_id}`);
  const { pid } = await first.becomes({ id, state: "idle" });
  expect(await fleet.agents()).toHaveLength(1);

  process.kill(pid, "SIGSTOP");
  await first.becomes("unknown");
  // The suspended agent has left the terminal raw, where only a line feed ends a line.
  fleet.tmux("default", "send-keys", "-t", pane, "stty sane; claude", "C-j");
  await expect.poll(() => states(fleet)).toEqual(["claude unknown", "claude-2 idle"]);
  expect((await fleet.json(["agent", "prompt", "claude", "for the first"])).delivery.status).toBe("refused");
  expect(await fleet.agent("claude-2").input()).toBe("");
});

test("a dialog that follows another at once is announced too", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a", { witnesses: "none" });
  const { announced } = await fleet.subscribe();
  for (const [index, command] of ["make", "make install"].entries()) {
    await agent.order({ permission: { command, toolMs: 0 } });
    await expect.poll(announced).toHaveLength(index + 1);
  }
});

test("with the daemon stopped, an agent that quits in the user's tmux frees its window, and is not lost later", async () => {
  const fleet = startFleet();
  const pane = startUserServer(fleet);
  const env = { TMUX: fleet.tmux("default", "display", "-p", "#{socket_path},#{pid},0"), TMUX_PANE: pane };
  const agent = await fleet.launch("a", { env, args: ["--here"] });
  await agent.get();
  await fleet.ok(["daemon", "stop"]);
  await agent.order({ exit: 0 });
  await expect.poll(() => fleet.tmux("default", "list-panes", "-a", "-F", "#{pane_id}")).toBe(pane);
  await fleet.killServer("default");
  await fleet.startDaemon();
  await expect.poll(() => readdirSync(join(fleet.state, "spool"))).toEqual([]);
  await fleet.ok(["server", "status"]);
  expect(await agent.get()).toMatchObject({ state: "exited", exit: { code: 0 }, recoverable: false });
});
