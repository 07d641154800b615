import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { KINDS, startRig } from "./rig.ts";
import { eachKind, needing, traitsOf } from "./traits.ts";

/** A prompt that makes the mock call these tools in turn. The escape keeps a worker's tag from being the lead's. */
const calls = (...list) =>
  [
    "Direct the fleet.",
    ...list.map(([tool, input]) => `[call ${tool}] ${JSON.stringify(input).replace(/\[(?=[a-z])/g, "\\u005b")}`),
  ].join("\n");

const spawn = (kind, name, prompt) => ["spawn_agent", { kind, name, prompt }];
const messages = (rig) => rig.prompts().filter((prompt) => prompt.includes("[Radar]"));
const headlines = (rig) => messages(rig).flatMap((message) => message.match(/(?<=\[Radar\] Your worker ).*?\)/g));

/** The test stands in for the user, who says yes when the lead's own agent asks whether it may use a tool. */
async function approveUntil(rig, name, isOver) {
  const step = async () => {
    const { state, dialog } = await rig.agent(name).get();
    if (state === "blocked" && dialog) await rig.json(["agent", "answer", name, "1", "--dialog", dialog.id]);
    return isOver();
  };
  await expect.poll(step, { timeout: 60_000 }).toBe(true);
}

const TEAMS = [
  ["pi", "claude", "codex"],
  ["claude", "pi", "opencode"],
].filter((team) => team.every((kind) => KINDS.includes(kind)));

describe.each(TEAMS)("%s", (kind, first, second) => {
  test(`spawns ${first} and ${second}, and is woken once for each`, async () => {
    const rig = await startRig();
    const allowed = kind === "claude" ? ["--", "--allowedTools", "mcp__radar"] : [];
    const lead = await rig.start(kind, "lead", "--orchestrator", ...allowed);
    await rig.prompt("lead", calls(spawn(first, "one", "Survey [slow]"), spawn(second, "two", "Mark it [shell]")));
    await expect
      .poll(() => headlines(rig).sort(), { timeout: 60_000 })
      .toEqual([
        "one finished its turn (status: completed)",
        "two needs input that only the user can give (status: blocked, permission)",
      ]);
    await lead.becomes("done");
    expect(messages(rig).join()).toContain("> Step 1 of the slow answer.");
    if (kind === "pi")
      await expect
        .poll(() => lead.screen())
        .toMatch(
          /┌─ Fleet ─+┐\n│ ◐ two +mock-1 +[\dms ]+\S+ +\$\? +Needs input.*│\n│ ✔ one +\w+ +[\dms ]+% +\$0\.\d\d +Completed +│\n└─+┘\n─+\n/,
        );

    expect(rig.approved()).toBe(false);
    await rig.ok(["agent", "answer", "two", "1"]);
    await expect.poll(() => headlines(rig).slice(2)).toEqual(["two finished its turn (status: completed)"]);
    await lead.becomes("done");

    const again = calls(
      ["prompt_agent", { agent_id: "one", prompt: "Once more" }],
      ["wait_agent", { agent_id: "one" }],
      ["stop_agent", { agent_id: "one" }],
      ["stop_agent", { agent_id: "two" }],
      ["stop_agent", { agent_id: "nobody" }],
    );
    expect((await rig.turn("lead", again)).wait.state).toBe("done");
    expect(rig.modelSaw('\\"status\\":\\"completed\\",\\"source\\":\\"answer\\",\\"text\\":\\"PONG\\"')).toBe(true);
    expect(rig.modelSaw("list_agents gives the ids")).toBe(true);
    expect(headlines(rig)).toHaveLength(3);
    await expect.poll(() => lead.screen()).not.toContain("─ Fleet ─");
    const receipts = (await rig.ok(["op", "list"])).operations.filter(({ method }) => method === "radar.message");
    expect(receipts.filter(({ outcome }) => outcome !== "cancelled").map(({ delivery }) => delivery.status)).toEqual(
      messages(rig).map(() => "accepted"),
    );
  });
});

describe.each(KINDS.includes("pi") ? KINDS : [])("%s", (kind) => {
  test("works as a worker, whose answer reaches its parent once", async () => {
    const rig = await startRig();
    const lead = await rig.start("pi", "lead", "--orchestrator");
    await rig.prompt("lead", calls(spawn(kind, "worker", "Say pong")));
    await expect.poll(() => headlines(rig), { timeout: 90_000 }).not.toEqual([]);
    await lead.becomes("done");
    expect(headlines(rig)).toEqual(["worker finished its turn (status: completed)"]);
    expect(messages(rig).join()).toContain("> PONG");
  });

  const leadOneWorker = async (rig, name) => {
    await rig.prompt(name, calls(spawn("pi", "worker", "Say pong")));
    await approveUntil(rig, name, () => messages(rig).length > 0);
    await rig.agent(name).becomes("done");
    expect(headlines(rig)).toEqual(["worker finished its turn (status: completed)"]);
    expect((await rig.agent("worker").get()).lineage.parent).toBe(name);
  };

  needing(
    kind,
    "launchTools",
    "resume",
    "model",
  )("keeps its model and its tools through a restart", async () => {
    const rig = await startRig();
    const model = traitsOf(kind).otherModel;
    await rig.start(kind, "lead", "--orchestrator", "--model", model);
    await rig.turn("lead", "hello");
    await rig.ok(["restart", "lead"]);
    await leadOneWorker(rig, "lead");
    expect((await rig.agent("lead").get()).model).toContain("mock-2");
  });

  needing(
    kind,
    "tools",
    "integration",
  )("started by hand, has the tools that were installed for good", async () => {
    const rig = await startRig();
    await rig.ok(["integration", "install", kind]);
    await rig.ok(["workspace", "create", "desk"]);
    rig.tmux("radar", "send-keys", "-t", "desk:", kind, "Enter");
    await expect.poll(async () => (await rig.agents()).map(({ name }) => name)).toEqual([kind]);
    const { trustsHooks } = traitsOf(kind);
    if (trustsHooks) {
      await rig.agent(kind).becomes({ dialog: expect.anything() });
      await rig.ok(["agent", "answer", kind, trustsHooks]);
    }
    await rig.agent(kind).becomes("idle");
    // Claude Code takes prompts before its servers are up.
    await expect.poll(() => rig.turn(kind, "hello").then(() => rig.modelSaw("harness_describe"))).toBe(true);
    await leadOneWorker(rig, kind);
    if (kind === "pi") await expect.poll(() => rig.agent(kind).screen()).toContain("│ ✔ worker");
    expect((await rig.ok(["integration", "uninstall", kind])).integration.tools.installed).toBe(false);
  });
});

eachKind("transcripts")("the conversation of a %s harness can be read", async (kind) => {
  const rig = await startRig();
  const declared = `harness = "${kind}"\nworkdir = "${rig.project}"\nharvest_trajectory = true`;
  writeFileSync(join(rig.home, ".config/radar/harness.toml"), `[harness.kept]\n${declared}\n`);
  await rig.ok(["start", "kept"]);
  await rig.turn("kept", "Mark it [shell]");
  await rig.ok(["agent", "answer", "kept", "1"]);
  const entries = async () => (await rig.ok(["tool", "get_trajectory", "kept"])).result.entries;
  await expect
    .poll(async () => (await entries()).filter(({ role }) => role !== "tool_result"))
    .toEqual([
      { role: "user", text: "Mark it [shell]" },
      { role: "tool_call", text: expect.stringContaining("touch approved") },
      { role: "assistant", text: "PONG, the tool call is over." },
    ]);
});

describe.skipIf(!KINDS.includes("pi"))("pi", () => {
  test("publishes to the registry as one agent, loaded twice and across a new session and an outage", async () => {
    const rig = await startRig();
    await rig.ok(["integration", "install", "pi"]);
    const lead = await rig.start("pi", "lead", "--orchestrator");
    const { registration, session_id } = await lead.becomes({ registration: { join: "joined", execution: "fresh" } });
    await rig.prompt("lead", "/new", "--as-command");
    await expect.poll(async () => (await lead.get()).session_id).not.toBe(session_id);
    await rig.prompt("lead", calls(spawn("pi", "worker", "[hang]")));
    await lead.becomes({ state: "waiting", registration: { id: registration.id, join: "joined" } });
    await expect.poll(() => lead.screen()).toMatch(/│ ● worker +mock-1 +\d+s +Running/);
    const { execution, facts } = (await rig.call("agent.get", { agent_id: registration.id })).agent;
    expect(JSON.stringify([execution, facts])).toMatch(/"activity":"idle".*"model":"mock-1"/);
    expect((await rig.agents()).map(({ name }) => name)).toEqual(["lead", "worker"]);

    const pane = (await lead.get()).location.pane.split(":").at(-1);
    await rig.ok(["daemon", "stop"]);
    await expect.poll(() => rig.tmux("radar", "capture-pane", "-p", "-t", pane)).toContain("Fleet: no daemon");
    rig.tmux("radar", "send-keys", "-t", pane, "[call list_agents] {}", "Enter");
    await expect.poll(() => rig.modelSaw("radar daemon start")).toBe(true);
    await rig.startDaemon();
    await expect.poll(() => lead.screen()).toContain("│ ● worker");
  });

  test("in cmux and outside tmux, is woken all the same, and keeps the sidebar", async () => {
    const rig = await startRig();
    await rig.ok(["integration", "install", "pi"]);
    await rig.startDaemon();
    const log = join(rig.home, "cmux.log");
    writeFileSync(log, "");
    rig.script("cmux", `echo "$*" >> ${log}`);
    const terminal = await rig.openTerminal({ columns: 120, rows: 40 });
    terminal.run("CMUX_WORKSPACE_ID=w CMUX_SURFACE_ID=s pi");
    await expect.poll(() => readFileSync(log, "utf8")).toContain("-self Idle --icon pause.circle");
    terminal.run(calls(spawn("pi", "worker", "Survey [slow]")).replace("\n", " "));
    await terminal.shows("● worker");
    await expect.poll(() => headlines(rig)).toEqual(["worker finished its turn (status: completed)"]);
    await terminal.shows("✔ worker");
    expect(readFileSync(log, "utf8")).toMatch(/worker: Running --icon bolt\.fill.*worker: Idle/s);
    expect(readFileSync(log, "utf8")).toContain("-fleet 1 agent --icon person.3.fill");
    terminal.run("/quit");
    await expect.poll(() => readFileSync(log, "utf8").match(/clear-status/g)).toHaveLength(3);
    expect((await rig.agents()).map(({ name }) => name)).toEqual(["worker"]);
    expect(headlines(rig)).toHaveLength(1);
  });
});
