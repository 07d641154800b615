import { expect } from "vitest";
import { startRig } from "./rig.ts";
import { eachKind } from "./traits.ts";

eachKind("transcripts", "resume")(
  "a forgotten conversation of %s is found by a word, is resumed, and remembers",
  async (kind) => {
    const rig = await startRig();
    const prompt = "the Quokka ログイン画面 in src/cartTotal.ts";
    const agent = await rig.start(kind, "a");
    await rig.turn("a", prompt);
    const { session_id: id } = await agent.get();
    const search = (text) => rig.ok(["history", "search", text]);
    await expect.poll(async () => (await search("quokka pong")).conversations).toMatchObject([{ id, agent: "a" }]);
    await rig.ok(["stop", "a"]);
    await rig.call("radar.agent.forget", { agent: "a" });

    for (const text of ["quokka", "画面", "total.ts"])
      expect(await search(text)).toMatchObject({
        conversations: [{ id, kind, cwd: rig.project, agent: null }],
        unread: { damaged: 0, unknown: 0, transcripts: 0 },
      });
    const { name } = (await rig.ok(["history", "resume", id], { cwd: rig.home })).agent;
    expect((await rig.turn(name, "and the wombat")).status).toBe(0);
    expect(
      rig
        .requests()
        .at(-1)
        .earlier.map((text) => text.trim()),
    ).toEqual([prompt]);
    await expect.poll(async () => (await search("quokka wombat")).conversations).toMatchObject([{ id, agent: name }]);
    expect((await rig.ok(["history", "list"])).conversations).toHaveLength(1);
  },
);
