import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { KINDS, startRig } from "./rig.ts";

const PATIENT = { timeout: 90_000 };
const has = (kind) => KINDS.includes(kind);
const line = (command, more = {}) => ({ statusLine: { type: "command", command, ...more } });

function amend(path, change) {
  mkdirSync(join(path, ".."), { recursive: true });
  writeFileSync(path, JSON.stringify({ ...(existsSync(path) && JSON.parse(readFileSync(path, "utf8"))), ...change }));
}

/** With a made-up token in place of its key, Claude takes the mock for a subscription. */
async function startSubscribed() {
  const rig = await startRig();
  const wrapper = join(rig.bin, "claude");
  writeFileSync(wrapper, readFileSync(wrapper, "utf8").replace("ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"));
  return Object.assign(rig, {
    userSettings: join(rig.home, ".claude/settings.json"),
    /** As the header has them, with nobody asking. */
    shown: async () =>
      ((await rig.call("radar.snapshot")).sections.quotas ?? []).map((one) => [one.window_minutes, one.used_percent]),
    limit: (kind, seconds) => rig.prompt(kind, `go [limit] [reset ${seconds}]`),
  });
}
const windows = (percent) => [
  [300, percent],
  [10_080, 17],
];

describe.each(["claude", "codex", "pi"].filter(has))("%s", (kind) => {
  test("its quota follows its replies", async () => {
    const rig = await startSubscribed();
    await rig.start(kind);
    for (const percent of [57, 93]) {
      await rig.turn(kind, `go [quota ${percent}]`);
      await expect.poll(rig.shown).toEqual(windows(percent));
    }
    if (kind === "claude") await expect.poll(async () => (await rig.agent(kind).get()).context?.window).toBe(1_000_000);
    const [first] = (await rig.ok(["quota"])).quotas;
    expect(first).toMatchObject({ kind, account: join(rig.home, kind === "pi" ? ".pi/agent" : `.${kind}`) });
    expect((Date.parse(first.resets_at) - Date.now()) / 3_600_000).toBeCloseTo(2, 1);
  });
});

describe.runIf(has("claude"))("Claude's status line", () => {
  test("the user's own keeps its input and padding, follows their edits, and needs no daemon", async () => {
    const rig = await startSubscribed();
    amend(rig.userSettings, line("grep -o 'Sonnet [0-9.]*' | sed 's/^/mine: esc to cancel /'", { padding: 4 }));
    const agent = await rig.start("claude");
    await expect.poll(() => agent.screen()).toMatch(/^ {6}mine: esc to cancel Sonnet/m);
    await rig.prompt("claude", "go [slow]");
    await agent.becomes("working");
    await agent.becomes("done");
    amend(join(rig.project, ".claude/settings.json"), line("echo of the project"));
    await rig.turn("claude", "go [shell]");
    await agent.becomes({ reason: "permission" });
    await rig.ok(["agent", "answer", "claude", "no"]);
    await expect.poll(() => agent.screen()).toMatch(/^ {6}of the project/m);

    const pane = (await agent.get()).location.pane.split(":").at(-1);
    await rig.killDaemon();
    amend(join(rig.project, ".claude/settings.local.json"), line("date +local%s", { refreshInterval: 1 }));
    const stamp = () => /local(\d+)/.exec(rig.tmux("radar", "capture-pane", "-p", "-t", pane))?.[1];
    await expect.poll(stamp).toBeDefined();
    await expect.poll(stamp).not.toBe(stamp());
    await rig.startDaemon();
  });

  test("one in the user's --settings wins, and the quota is still read", async () => {
    const rig = await startSubscribed();
    amend(rig.userSettings, line("echo of the user"));
    amend(join(rig.home, "own.json"), line("echo of the flag"));
    const agent = await rig.start("claude", "claude", "--", "--settings", join(rig.home, "own.json"));
    await rig.turn("claude", "go");
    await expect.poll(rig.shown).toEqual(windows(42));
    expect(await agent.screen()).toContain("of the flag");
  });

  test("a project's does not run before its folder is trusted", async () => {
    const rig = await startSubscribed();
    const [folder, ran] = [join(rig.home, "stranger"), join(rig.home, "ran")];
    amend(join(folder, ".claude/settings.json"), line("touch ~/ran"));
    await rig.json(["launch", "claude", "--name", "new", "--cwd", folder]);
    await rig.agent("new").becomes({ reason: "trust" });
    // By the time that another has started and answered, it would have.
    await rig.start("claude");
    await rig.turn("claude", "go");
    expect(existsSync(ran)).toBe(false);
    await rig.ok(["agent", "answer", "new", "yes"]);
    await expect.poll(() => existsSync(ran)).toBe(true);
  });

  test("installed, it serves a Claude started by hand, and an uninstall puts every byte back", async () => {
    const rig = await startSubscribed();
    amend(rig.userSettings, line("echo mine"));
    const before = readFileSync(rig.userSettings, "utf8");
    expect((await rig.ok(["integration", "install", "claude"])).integration.status_line).toBe(true);
    await rig.startDaemon();
    rig.tmux("default", "new-session", "-d", "claude 'go [quota 61]'");
    await expect.poll(rig.shown, PATIENT).toEqual(windows(61));
    await expect.poll(() => rig.tmux("default", "capture-pane", "-p")).toMatch(/^ {2}mine$/m);
    await rig.ok(["integration", "uninstall", "claude"]);
    expect(readFileSync(rig.userSettings, "utf8")).toBe(before);
  });
});

describe("at a usage limit", () => {
  test.runIf(has("claude"))("Claude continues by itself, and Radar adds nothing", { timeout: 240_000 }, async () => {
    const rig = await startSubscribed();
    const agent = await rig.start("claude");
    await rig.limit("claude", 15);
    await agent.becomes({ reason: "usage-limit", continuation: { by: "agent" } });
    expect((await rig.ok(["agent", "continue", "claude"])).agent.continuation.by).toBe("agent");
    expect((await rig.json(["agent", "continue", "claude", "--cancel"])).error.code).toBe("not_cancellable");
    // It goes on a minute or so after the reset, and must be known to for all that time.
    await expect.poll(async () => (await agent.get()).continuation, { timeout: 200_000 }).toBeUndefined();
    await expect.poll(async () => (await agent.get()).turn, { timeout: 5000 }).toBe(2);
    expect((await rig.ok(["op", "list"])).operations.filter(({ id }) => id.startsWith("continue."))).toEqual([]);
  });

  test.each(["claude", "codex"].filter(has))("%s is continued once, after the reset", async (kind) => {
    const rig = await startSubscribed();
    const agent = await rig.start(kind);
    await rig.limit(kind, 20);
    await agent.becomes({ reason: "usage-limit" });
    if (kind === "claude") {
      await agent.becomes({ continuation: { by: "agent" } });
      await rig.ok(["agent", "send-keys", kind, "Escape"]);
      await expect.poll(async () => (await agent.get()).continuation).toBeUndefined();
    }
    // Until the quota has been reported, Radar has only the notice's minute to go by.
    const quota = async () => (await rig.ok(["quota"])).quotas[0];
    await expect.poll(quota).toMatchObject({ used_percent: 100 });
    const { continuation } = (await rig.ok(["agent", "continue", kind, "--prompt", "carry on"])).agent;
    const spent = await quota();
    expect(Date.parse(continuation.at) - Date.parse(spent.resets_at)).toBe(5000);
    await expect.poll(() => rig.prompts().join(), PATIENT).toContain("carry on");
    expect(Date.now()).toBeGreaterThan(Date.parse(spent.resets_at));
    await agent.becomes("done");
    expect(await agent.get()).not.toHaveProperty("continuation");
    expect(rig.prompts().filter((text) => text.includes("carry on"))).toHaveLength(1);
  });

  test.runIf(has("gemini"))("Gemini's dialog is the user's to answer, and its reset theirs to give", async () => {
    const rig = await startSubscribed();
    const agent = await rig.start("gemini");
    await rig.limit("gemini", 5);
    await agent.becomes({ reason: "usage-limit", dialog: { choices: ["Keep trying", "Stop"] } });
    const goOn = (...flags) => rig.json(["agent", "continue", "gemini", ...flags]);
    expect((await goOn("--in", "1s")).error.code).toBe("choice_needed");
    await rig.ok(["agent", "answer", "gemini", "Stop"]);
    await agent.becomes({ reason: "usage-limit", dialog: null });
    expect((await goOn()).error.code).toBe("no_reset_time");
    expect((await goOn("--in", "2s", "--prompt", "carry on")).status).toBe(0);
    await expect.poll(() => rig.prompts().join(), PATIENT).toContain("carry on");
  });
});
