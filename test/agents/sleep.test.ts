import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { KINDS, startRig } from "./rig.ts";
import { isSharedServer } from "./shared-servers.ts";
import { needing } from "./traits.ts";

/** Every process that the agent started, wherever it has gone, but for a server that others use. */
function processesOf(id) {
  const isIts = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/environ`, "utf8").includes(`RADAR_AGENT_ID=${id}`);
    } catch {
      return false;
    }
  };
  return readdirSync("/proc").filter((name) => /^\d+$/.test(name) && isIts(name) && !isSharedServer(name));
}

/** The model of the last request with tools that held this prompt. */
function modelAsked(rig, text) {
  const bodies = readFileSync(`${rig.home}/bodies.jsonl`, "utf8").split("\n");
  return /"model":"([^"]+)"/.exec(bodies.findLast((body) => body.includes(`"${text}`) && body.includes('"tools"')))[1];
}

const shows = (agent, text) => expect.poll(() => agent.screen()).toMatch(text);

async function command(agent, text) {
  await agent.type("-l", text);
  await shows(agent, text);
  // A list of completions takes the first Enter.
  await expect
    .poll(
      async () => {
        await agent.type("Enter");
        return agent.screen();
      },
      { interval: 700 },
    )
    .not.toMatch(new RegExp(`[❯›>*┃] +${text}\\s*\\n\\s*[─▀┃]|^${text.split(" ")[0]} \\S+\\s*\\n─`, "m"));
}

async function sleepAndPrompt(rig, text) {
  await rig.ok(["agent", "sleep", "a"]);
  const { delivery, wait } = await rig.turn("a", text);
  expect(delivery.status, delivery.message).toMatch(/^(accepted|observed)$/);
  return wait;
}

describe.each(KINDS)("%s", (kind) => {
  needing(kind, "sleep")(
    "asleep it has no process; it takes a prompt with the usual receipt, and remembers",
    async () => {
      const rig = await startRig();
      const agent = await rig.start(kind, "a");
      await rig.turn("a", "first");
      const { id, session_id } = await agent.becomes({ state: "done", session_id: expect.any(String) });
      expect(processesOf(id)).not.toEqual([]);

      expect((await rig.ok(["agent", "sleep", "a"])).agent).toMatchObject({ state: "done", asleep: true, pid: null });
      expect(processesOf(id)).toEqual([]);
      expect(await agent.screen()).toContain("PONG");

      const { delivery, wait } = await rig.turn("a", "second");
      expect([delivery.status, delivery.turn, wait?.state]).toEqual(["accepted", 2, "done"]);
      expect(
        rig
          .requests()
          .at(-1)
          .earlier.map((text) => text.trim()),
      ).toEqual(["first"]);
      expect(await agent.get()).toMatchObject({ asleep: false, session_id });
    },
  );

  needing(kind, "sleep")("a command that it left running keeps it awake", async () => {
    const rig = await startRig();
    const agent = await rig.start(kind, "a");
    await rig.turn("a", "[sh nohup sleep 77 >/dev/null 2>&1 &]");
    if ((await agent.get()).state === "blocked") await rig.ok(["agent", "answer", "a", "yes"]);
    await agent.becomes("done");
    const left = processesOf((await agent.get()).id).some(
      (pid) => readFileSync(`/proc/${pid}/cmdline`, "utf8") === "sleep\x0077\x00",
    );
    // Some agents end such a command with the call that started it.
    expect((await rig.json(["agent", "sleep", "a"])).error?.message ?? "slept").toMatch(
      left ? /background job/ : "slept",
    );
  });
});

test.runIf(KINDS.includes("claude"))(
  "claude keeps the mode and the model that were chosen in the session",
  async () => {
    const rig = await startRig();
    const agent = await rig.start(
      "claude",
      "a",
      "--model",
      "claude-opus-5-6",
      "--",
      "--permission-mode",
      "acceptEdits",
    );
    await command(agent, "/model claude-sonnet-5-6");
    await shows(agent, "Set model to");
    await command(agent, "/effort low");
    await shows(agent, "Set effort level to low");
    await rig.turn("a", "first");
    await agent.type("BTab");
    await shows(agent, "plan mode on");
    for (const text of ["second", "third"]) {
      await sleepAndPrompt(rig, text);
      expect(await agent.screen()).toContain("plan mode on");
      expect(readFileSync(`/proc/${(await agent.get()).pid}/cmdline`, "utf8")).toContain("--effort\0low");
      expect(modelAsked(rig, text)).toBe("claude-sonnet-5-6");
    }
  },
);

test.runIf(KINDS.includes("claude"))("claude stays awake for a prompt that it has scheduled", async () => {
  const rig = await startRig();
  await rig.start("claude", "a");
  await rig.turn("a", '[tool CronCreate] {"cron":"0 3 * * *","prompt":"hello"}');
  expect((await rig.json(["agent", "sleep", "a"])).error.message).toMatch(/scheduled 1 prompt/);
});

test.runIf(KINDS.includes("gemini"))("gemini does not wake in the YOLO mode that it had left", async () => {
  const rig = await startRig();
  const agent = await rig.start("gemini", "a", "--", "--yolo");
  await rig.turn("a", "first");
  await agent.type("C-y");
  await shows(agent, "to accept edits");
  expect(await sleepAndPrompt(rig, "[shell]")).toMatchObject({ state: "blocked", reason: "permission" });
});

test.runIf(KINDS.includes("codex")).each([
  ["narrowed in the session", "read-only"],
  ["left as it was launched", "workspace-write"],
])("codex keeps a sandbox that was %s", async (_how, sandbox) => {
  const rig = await startRig();
  rig.script(
    "edit-config",
    `sed -i 's/^sandbox_mode.*/sandbox_mode = "danger-full-access"/' "$HOME/.codex/config.toml"`,
  );
  execFileSync(`${rig.bin}/edit-config`, { env: rig.env });
  const agent = await rig.start("codex", "a", "--", "-s", "workspace-write");
  await rig.turn("a", "first");
  if (sandbox === "read-only") {
    await command(agent, "/permissions");
    await shows(agent, "4. Read Only");
    await agent.type("4");
    await shows(agent, /Permission.*Read Only/);
  }
  await agent.type("BTab");
  await shows(agent, "Plan mode (");
  await sleepAndPrompt(rig, "second");
  await shows(agent, "Plan mode (");
  const turns = execFileSync("grep", ["-rh", '"turn_context"', `${rig.home}/.codex/sessions`], { encoding: "utf8" });
  expect(JSON.parse(turns.trim().split("\n").at(-1)).payload.sandbox_policy.type).toBe(sandbox);
});

test.runIf(KINDS.includes("opencode"))(
  "opencode sleeps only once a turn has saved the agent that was chosen",
  async () => {
    const rig = await startRig();
    const agent = await rig.start("opencode", "a");
    await rig.turn("a", "first");
    await agent.type("Tab");
    await shows(agent, "Plan · mock-1 Mock");
    expect((await rig.json(["agent", "sleep", "a"])).error.message).toMatch(/switched after its last turn/);
    await rig.turn("a", "second");
    await sleepAndPrompt(rig, "third");
    expect(await agent.screen()).toContain("Plan · mock-1 Mock");
  },
);

test.runIf(KINDS.includes("pi"))("pi keeps a model that was switched in the session", async () => {
  const rig = await startRig();
  const agent = await rig.start("pi", "a", "--model", "mock-1");
  await rig.turn("a", "first");
  await agent.type("C-p");
  await agent.becomes({ model: "mock-2" });
  await sleepAndPrompt(rig, "second");
  expect(modelAsked(rig, "second")).toBe("mock-2");
});

describe("a restart does not give back a permission that was given up in the session", () => {
  async function asksAfterRestart(rig) {
    await rig.ok(["restart", "a"]);
    expect((await rig.turn("a", "[shell]")).wait).toMatchObject({ state: "blocked", reason: "permission" });
  }

  test.runIf(KINDS.includes("claude"))("claude", async () => {
    const rig = await startRig();
    const agent = await rig.start("claude", "a", "--", "--permission-mode", "acceptEdits");
    await rig.turn("a", "first");
    await agent.type("BTab");
    await shows(agent, "plan mode on");
    await rig.ok(["restart", "a"]);
    await shows(agent, "plan mode on");
  });

  test.runIf(KINDS.includes("gemini"))("gemini", async () => {
    const rig = await startRig();
    const agent = await rig.start("gemini", "a", "--", "--yolo");
    await rig.turn("a", "first");
    await agent.type("C-y");
    await shows(agent, "to accept edits");
    await asksAfterRestart(rig);
  });

  test.runIf(KINDS.includes("opencode"))("opencode", async () => {
    const rig = await startRig();
    const agent = await rig.start("opencode", "a", "--", "--auto");
    await rig.turn("a", "first");
    await agent.type("C-p");
    await shows(agent, "Commands");
    await agent.type("-l", "auto-approve");
    await shows(agent, /Disable auto/i);
    await agent.type("Enter");
    await shows(agent, "Build · mock-1 Mock");
    await asksAfterRestart(rig);
  });

  test.runIf(KINDS.includes("codex")).each(["flag", "settings"])("codex, by its %s", async (how) => {
    const rig = await startRig();
    if (how === "settings")
      execFileSync("sed", ["-i", "s/read-only/workspace-write/", `${rig.home}/.codex/config.toml`]);
    const agent = await rig.start("codex", "a", ...(how === "flag" ? ["--", "-s", "workspace-write"] : []));
    await rig.turn("a", "first");
    await command(agent, "/permissions");
    await shows(agent, "4. Read Only");
    await agent.type("4");
    await shows(agent, /Permission.*Read Only/);
    await rig.ok(["restart", "a"]);
    await rig.turn("a", "second");
    const turns = execFileSync("grep", ["-rh", '"turn_context"', `${rig.home}/.codex/sessions`], { encoding: "utf8" });
    expect(JSON.parse(turns.trim().split("\n").at(-1)).payload.sandbox_policy.type).toBe("read-only");
  });
});
