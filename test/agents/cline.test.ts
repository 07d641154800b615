import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { KINDS, startRig } from "./rig.ts";
import { sharedServers } from "./shared-servers.ts";

describe.runIf(KINDS.includes("cline"))("cline", () => {
  test("two share a hub, which no stop ends, and nothing in it is credited to the one that started it", async () => {
    const rig = await startRig();
    const first = await rig.start("cline", "first");
    await expect.poll(() => existsSync(join(rig.home, ".cline/data/locks/hub/production.json"))).toBe(true);
    const hubs = sharedServers(rig.home);
    expect(hubs).toHaveLength(1);
    const second = await rig.start("cline", "second");
    const { statesOf } = await rig.subscribe();

    // Its command runs in the hub, with the first one's token.
    await rig.turn("second", "go [sh radar tool list_agents > said 2>&1]");
    await rig.ok(["agent", "answer", "second", "yes"]);
    const { session_id: id } = await second.becomes("done");
    const manifest = JSON.parse(readFileSync(join(rig.home, `.cline/data/sessions/${id}/${id}.json`), "utf8"));
    expect(manifest.pid).toBe(hubs[0]);
    expect(readFileSync(join(rig.project, "said"), "utf8")).toContain("a server that several agents share");
    expect(await first.get()).toMatchObject({ state: "idle", turn: 0, session_id: null });
    expect(statesOf("first").filter((state) => state !== "idle")).toEqual([]);

    await rig.turn("second", "Delegate this [sub]");
    await rig.ok(["agent", "answer", "second", "yes"]);
    await rig.ok(["stop", "first"]);
    await second.becomes({ state: "done", reason: null, turn: 2 });
    expect(rig.modelSaw("Step 16 of the slow answer.")).toBe(true);
    expect(sharedServers(rig.home)).toEqual(hubs);

    // The hub would go on with a turn whose pane has gone.
    await rig.prompt("second", "Explain [slow]");
    await expect.poll(async () => (await second.screen()).split("Explain").at(-1)).toContain("Step 2");
    await rig.ok(["stop", "second"]);
    await expect.poll(() => rig.served().at(-1)).toMatchObject({ prompt: "Explain [slow]", cutOff: true });
    expect(sharedServers(rig.home)).toEqual(hubs);
  });
});
