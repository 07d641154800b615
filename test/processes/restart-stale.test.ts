import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { SCRIPTED, startFleet } from "../support/fleet.ts";
import { installText, link } from "./rig.ts";

function installAgent(root) {
  installText(join(root, "package.json"), '{"name":"scripted"}');
  const script = installText(join(root, "cli.js"), `#!/usr/bin/env node\nrequire(${JSON.stringify(SCRIPTED)});\n`);
  return link(join(root, "bin/claude"), script);
}

const processOf = async (fleet, name) => (await fleet.ok(["agent", "get", name])).agent.process;

test("after an upgrade, settled agents restart in their conversations and the others are named", async () => {
  const fleet = startFleet();
  const root = join(fleet.home, "lib/node_modules/scripted");
  link(join(fleet.bin, "claude"), installAgent(root));
  const [settled, drafting] = [await fleet.launch("settled"), await fleet.launch("drafting")];
  await fleet.ok(["agent", "prompt", "settled", "hello", "--wait"]);
  await drafting.type("half a thought");
  await expect.poll(() => drafting.screen()).toContain("half a thought");
  const [before, left] = [await settled.get(), await drafting.get()];
  expect(await fleet.ok(["restart", "--stale"])).toEqual({ status: 0, agents: [], skipped: [], failed: [] });

  installAgent(root);
  expect((await fleet.radar(["agent", "get", "settled"])).stdout).toMatch(/^binary +stale: its package has changed/m);
  expect(await fleet.ok(["restart", "--stale"])).toMatchObject({
    agents: [{ name: "settled", session_id: before.session_id }],
    skipped: [{ name: "drafting", reason: "not_settled" }],
    failed: [],
  });
  const after = await processOf(fleet, "settled");
  expect(after).toMatchObject({ pid: (await settled.get()).pid, binary: { verdict: "current" } });
  expect(after.pid).not.toBe(before.pid);
  expect((await drafting.get()).pid).toBe(left.pid);
});

test("an agent launched from an old store path comes back on the build that PATH gives", async () => {
  const fleet = startFleet();
  const store = join(fleet.home, "store");
  fleet.env.NIX_STORE_DIR = store;
  const [old, next] = ["aaa-claude-1.0", "bbb-claude-1.0"].map((root) => installAgent(join(store, root)));
  link(join(fleet.bin, "claude"), next);
  await fleet.startDaemon();
  await fleet.launch("api", { env: { PATH: `${join(old, "..")}:${fleet.env.PATH}` } });
  expect((await processOf(fleet, "api")).binary).toMatchObject({ verdict: "stale", package: "claude-1.0 aaa" });

  expect(await fleet.ok(["restart", "--stale"])).toMatchObject({ agents: [{ name: "api" }] });
  const { pid, binary } = await processOf(fleet, "api");
  expect(binary).toMatchObject({ verdict: "current", running_root: join(store, "bbb-claude-1.0") });
  expect(readFileSync(`/proc/${pid}/cmdline`, "utf8")).not.toContain(old);
});

test("restart takes a name or --stale", async () => {
  const fleet = startFleet();
  for (const args of [[], ["api", "--stale"], ["--stale", "--fresh"]])
    expect(await fleet.json(["restart", ...args])).toMatchObject({ status: 2, error: { code: "usage" } });
});
