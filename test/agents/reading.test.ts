import { describe, expect } from "vitest";
import { openDashboard } from "../dashboard/real.ts";
import { KINDS, startRig } from "./rig.ts";
import { needing, traitsOf } from "./traits.ts";

describe.each(KINDS)("%s", (kind) => {
  needing(kind, "transcripts")(
    "the Conversation page follows its turns, and the recap has its failures and its waits",
    async () => {
      const rig = await startRig();
      await rig.ok(["launch", kind, "--name", kind, "--", ...traitsOf(kind).approving]);
      const agent = rig.agent(kind);
      await rig.turn(kind, "First **words**");
      const { terminal } = await openDashboard(rig, { columns: 120, rows: 40 });
      terminal.press("t");
      await terminal.shows(/┃ First words[\s\S]*▌PONG/);

      await rig.ok(["agent", "prompt", kind, "Try [sh ls /no-such-folder]"]);
      await expect.poll(async () => (await agent.get()).state).toMatch(/blocked|done/);
      if ((await agent.get()).state === "blocked") await rig.ok(["agent", "answer", kind, "yes"]);
      await terminal.shows(/▸ .*ls \/no-such-folder.*✖[\s\S]*▌PONG, the tool call is over/);
      expect(terminal.screen().match(/▸/g)).toHaveLength(1);
      terminal.press("/", "such file", "Enter");
      await terminal.shows(/▌ +│ .*No such file/);

      await agent.becomes("done");
      const [recap] = (await rig.ok(["recap"])).recap.agents;
      expect(recap).toMatchObject({
        turns: [{ asked: "First **words**", answered: "PONG" }, { answered: "PONG, the tool call is over." }],
        failures: [{ what: "command", text: "ls /no-such-folder" }],
        problems: [],
      });
      expect(recap.waited.done_ms).toBeGreaterThan(0);
    },
  );
});
