import { describe, expect } from "vitest";
import { startUserServer } from "../support/user-tmux.ts";
import { KINDS, startRig } from "./rig.ts";
import { needing, traitsOf } from "./traits.ts";

const TOOL_IS_OVER = "PONG, the tool call is over.";

describe.each(KINDS)("%s", (kind) => {
  const traits = traitsOf(kind);

  needing(kind, "transcripts")("its row has its title, its last prompt and answer, and its plan", async () => {
    const rig = await startRig();
    const { args = [], env, plan = { done: 1, total: 2, current: "Write the fix" } } = traits.planning;
    traits.planning.setUp?.(rig);
    await rig.ok(["launch", kind, "--name", kind, "--", ...args], { env });
    const agent = rig.agent(kind);
    const { pushes } = await rig.subscribe();
    await rig.turn(kind, "First, 日本語");
    const notice = () => pushes.find(({ type }) => type === "attention")?.agent;
    await expect.poll(notice).toMatchObject({ last_prompt: "First, 日本語", last_answer: "PONG" });
    await agent.becomes({ title: traits.asksForTitle ? "Mock session" : "First, 日本語" });

    await rig.turn(kind, "Plan it [todo]");
    await agent.becomes({ last_prompt: "Plan it [todo]", plan, ...(plan && { last_answer: TOOL_IS_OVER }) });
    await rig.turn(kind, "Fail please [err400]");
    await agent.becomes({ reason: "error", last_prompt: "Fail please [err400]", last_answer: null });
    const { conversation } = await rig.ok(["history", "show", kind]);
    expect(conversation.entries.filter(({ role }) => role === "user")).toHaveLength(3);
    expect(Object.values(conversation.unread ?? {}).filter(Boolean)).toEqual([]);
  });

  needing(kind, "transcripts")(
    "two that were started by hand in one directory each get their own, also from before Radar ran",
    async () => {
      const rig = await startRig();
      const panes = [startUserServer(rig), rig.tmux("default", "new-window", "-P", "-F", "#{pane_id}")];
      const prompts = ["Look at the cart", "Look at the login"];
      const screen = (pane) => rig.tmux("default", "capture-pane", "-p", "-t", pane);
      for (const [index, pane] of panes.entries()) {
        // In turn: two OpenCodes that make their database at once lock each other out.
        rig.tmux("default", "send-keys", "-t", pane, kind, "Enter");
        await expect.poll(() => screen(pane)).toMatch(traits.ready);
        rig.tmux("default", "send-keys", "-t", pane, "-l", prompts[index]);
        await expect.poll(() => screen(pane)).toContain(prompts[index]);
        // Some take an Enter that follows the text at once for part of a paste.
        const submit = () => rig.prompts().length > index || !!rig.tmux("default", "send-keys", "-t", pane, "Enter");
        await expect.poll(submit, { interval: 1500 }).toBe(true);
        await expect.poll(() => screen(pane)).toContain("PONG");
      }
      await rig.startDaemon();
      const work = async () =>
        (await rig.agents())
          .sort((a, b) => a.location.pane.localeCompare(b.location.pane))
          .map((one) => [one.last_prompt, one.last_answer]);
      await expect.poll(work).toEqual(prompts.map((prompt) => [prompt, "PONG"]));
    },
  );
});
