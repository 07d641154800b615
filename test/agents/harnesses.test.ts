import { execFileSync } from "node:child_process";
import { describe, expect } from "vitest";
import { withHarnesses } from "../harness/rig.ts";
import { KINDS, startRig } from "./rig.ts";
import { needing, traitsOf } from "./traits.ts";

const PATIENT = { timeout: 90_000 };

describe.each(KINDS)("%s", (kind) => {
  const { otherModel: model, quietLog, loudLog, sandboxedLog } = traitsOf(kind);
  const table = (name, more) => `[harness.${name}]\nharness = "${kind}"\nworkdir = "~/project"\n${more}\n`;

  needing(
    kind,
    "resume",
    "model",
  )("a harness that is killed comes back in its own conversation", async () => {
    const rig = withHarnesses(await startRig(), table("kept", `model = "${model}"\nenabled = true`));
    await rig.startDaemon();
    const agent = rig.agent("kept");
    await agent.becomes("idle", PATIENT);
    // It has no conversation to resume yet.
    expect((await rig.ok(["restart", "kept"])).agent.state).toBe("idle");
    await rig.turn("kept", "before");
    process.kill((await agent.get()).pid, "SIGKILL");
    await rig.reaches("kept", { state: "running", restarts: 1 });
    expect((await rig.turn("kept", "after")).status).toBe(0);
    expect(rig.requests().at(-1)).toMatchObject({ prompt: "after", earlier: ["before"] });
    expect((await agent.get()).model).toBe("mock-2");
    expect(await rig.log("kept")).toContain("PONG");
  });

  async function runOnce(rig, name, keys) {
    // Some run unattended only in a checkout.
    execFileSync("git", ["init", "-q"], { cwd: rig.project });
    await rig.startDaemon();
    await rig.declare(table(name, `${keys}\nenabled = true`));
    await expect.poll(() => rig.outcomes(name), PATIENT).toHaveLength(1);
    const log = await rig.log(name);
    expect(await rig.outcomes(name), log).toEqual(["success"]);
    return log;
  }

  needing(kind, "oneShot")(
    "a one-shot gives its prompt to the model, quietly or not, and its answer to the log",
    async () => {
      const rig = withHarnesses(await startRig());
      const keys = `prompt = "- look around"\nmodel = "${model}"\nmax_turns = 3`;
      expect(await runOnce(rig, "quiet", keys)).toMatch(quietLog);
      expect(await runOnce(rig, "loud", `${keys}\nquiet = false`)).toMatch(loudLog);
      expect(rig.prompts()).toEqual(Array(2).fill(expect.stringContaining("- look around")));
    },
  );

  needing(kind, "accept")("with auto_accept a one-shot asks no permission", async () => {
    const rig = withHarnesses(await startRig());
    const log = await runOnce(rig, "bold", 'prompt = "[shell]"\nauto_accept = true');
    if (sandboxedLog) expect(log).toContain(sandboxedLog);
    expect(rig.approved(), log).toBe(!sandboxedLog);
  });
});
