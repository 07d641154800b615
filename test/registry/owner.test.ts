import { randomUUID } from "node:crypto";
import {
  chmodSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readAnswer } from "../../src/features/registry/daemon/owner-files.ts";
import { startFleet } from "../support/fleet.ts";
import { isAlive } from "../support/processes.ts";
import { registerFor } from "./lead.ts";

/** The owner's side of herdsman-control/v1. */
function ownerIn(fleet, session) {
  const folder = join(fleet.home, ".pi/agent/pi-herdsman/control", session);
  const requests = () => readdirSync(join(folder, "inbox")).filter((name) => name.endsWith(".json"));
  const seen = new Set();
  return {
    folder,
    requests,
    open: () => ["inbox", "results"].map((name) => mkdirSync(join(folder, name), { recursive: true, mode: 0o700 })),
    async next() {
      await expect.poll(requests).toHaveLength(seen.size + 1);
      const name = requests().find((one) => !seen.has(one));
      seen.add(name);
      expect(statSync(join(folder, "inbox", name)).mode & 0o777).toBe(0o600);
      return JSON.parse(readFileSync(join(folder, "inbox", name), "utf8"));
    },
    claim: ({ requestId }) => writeFileSync(join(folder, "inbox", `${requestId}.claim`), ""),
    answer({ requestId, operation }, result) {
      writeFileSync(
        join(folder, "draft"),
        JSON.stringify({ version: 1, requestId, operation, message: "so it is", effects: [], ...result }),
      );
      renameSync(join(folder, "draft"), join(folder, "results", `${requestId}.json`));
    },
  };
}

test("a worker is closed and restarted only by its owner, whose files alone give the outcome", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a");
  const [session, run] = [randomUUID(), randomUUID()];
  const worker = await registerFor(fleet, agent, { owner: session, run, label: "lint" });
  const { pid, location } = await agent.get();
  const owner = ownerIn(fleet, session);
  const refusal = async (...args) => (await fleet.json(args)).error?.code;

  expect(await refusal("stop", "a")).toBe("owner_unavailable");
  owner.open();
  chmodSync(join(owner.folder, "inbox"), 0o755);
  expect(await refusal("stop", "a")).toBe("owner_unavailable");
  chmodSync(join(owner.folder, "inbox"), 0o700);
  expect(await refusal("workspace", "close", "project", "--force")).toBe("managed");
  expect(await refusal("restart", "a")).toBe("not_settled");
  expect(owner.requests()).toEqual([]);

  await worker.publish("assignment", { activity: "idle" });
  const restarting = fleet.json(["restart", "a"]);
  const restart = await owner.next();
  const confirmation = { operation: "restart", label: "lint", runId: run };
  expect(restart).toMatchObject({
    version: 1,
    agent: "lint",
    runId: run,
    paneId: location.pane,
    confirmation,
    requester: "agent-radar",
  });
  owner.answer(restart, { outcome: "refused", category: "agent_busy" });
  expect((await restarting).error).toMatchObject({
    code: "owner_refused",
    message: expect.stringContaining("agent_busy"),
  });

  const stopping = fleet.json(["stop", "a", "--request-id", "close-1"]);
  const close = await owner.next();
  owner.claim(close);
  await expect
    .poll(() => fleet.call("radar.op.get", { id: "close-1" }))
    .toMatchObject({ operation: { state: "started", outcome: null } });
  await fleet.killDaemon();
  expect(await refusal("stop", "a")).toBe("in_flight");
  expect(isAlive(pid)).toBe(true);
  fleet.tmux("radar", "kill-window", "-t", "project:a");
  owner.answer(close, { outcome: "closed", effects: ["process_ended", "pane_closed"] });
  expect(await stopping).toMatchObject({ status: 0, notes: [expect.stringContaining("pane_closed")] });
  await agent.becomes({ state: "exited", recoverable: false });
  expect([owner.requests().length, await refusal("start", "a")]).toEqual([2, "managed"]);
});

test("a timeout is no verdict on a claimed request, and a result that cannot be trusted is an error", () => {
  const owner = ownerIn(startFleet(), "session");
  owner.open();
  const fresh = () => ({ requestId: randomUUID(), operation: "close", expiresAt: new Date(1000).toISOString() });
  const request = fresh();
  expect([500, 2000].map((now) => readAnswer(owner.folder, request, now).state)).toEqual(["pending", "not_executed"]);
  owner.claim(request);
  expect(readAnswer(owner.folder, request, 1e12).state).toBe("started");

  const spoil = {
    "another request": (one) => owner.answer(one, { outcome: "restarted" }),
    malformed: (one) => owner.answer(one, { outcome: "fine" }),
    "over 8 KiB": (one) => owner.answer(one, { outcome: "closed", message: "x".repeat(9000) }),
    "not a plain file": (one) => symlinkSync("/dev/null", join(owner.folder, "results", `${one.requestId}.json`)),
  };
  for (const [why, write] of Object.entries(spoil)) {
    const one = fresh();
    write(one);
    expect(() => readAnswer(owner.folder, one, 0)).toThrow(why);
  }
});
