import { expect } from "vitest";
import { openDashboard } from "../dashboard/real.ts";
import { startRig } from "./rig.ts";
import { eachKind, traitsOf } from "./traits.ts";

eachKind("transcripts")("%s: a command that keeps failing gets a hint, which stops nothing and goes", async (kind) => {
  const rig = await startRig();
  const agent = await rig.start(kind);
  const { terminal } = await openDashboard(rig, { columns: 100, rows: 30 });
  const calls = ["ls nothing", "pwd", "ls nothing", "ls nothing", "sleep 8"].map((command) => {
    const [tool, input] = traitsOf(kind).shell(command);
    return `[tool ${tool}] ${JSON.stringify(input)}`;
  });
  await rig.prompt(kind, `go ${calls.join("\n")}`);
  const approving = async () => {
    const row = await agent.get();
    if (row.dialog) await rig.json(["agent", "answer", kind, "yes"]);
    return row.hint;
  };
  await expect.poll(approving, { timeout: 90_000 }).toMatchObject({
    type: "repeating",
    command: expect.stringContaining("ls nothing"),
    count: 3,
    output: expect.stringContaining("No such file"),
  });
  await expect.poll(async () => [await approving(), terminal.screen()][1]).toMatch(/failed 3 times: .*ls nothing →/);
  await expect
    .poll(async () => [await approving(), (await agent.get()).state], { timeout: 60_000 })
    .toEqual([undefined, "done"]);
});
