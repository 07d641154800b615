import { expect, test } from "vitest";
import { startUserServer } from "../support/user-tmux.ts";
import { KINDS, startRig } from "./rig.ts";
import { append } from "./settings.ts";

test.runIf(KINDS.includes("omp"))("omp without Radar's extension is typed into, with no attachment", async () => {
  const rig = await startRig();
  append(rig, ".omp/agent/config.yml", "todo: { reminders: false }");
  await rig.startDaemon();
  rig.tmux("default", "send-keys", "-t", startUserServer(rig), "omp", "Enter");
  await expect.poll(() => rig.agents()).toMatchObject([{ kind: "omp", state: "idle" }]);
  const lines = (count) => Array.from({ length: count }, (_, index) => `line ${index} of the prompt`).join("\n");
  expect(await rig.turn("omp", lines(500))).toMatchObject({ status: 0, wait: { state: "done" } });
  expect(rig.prompts()).toEqual([lines(500)]);
  expect((await rig.prompt("omp", lines(2000))).delivery).toMatchObject({ status: "refused", reason: "too-large" });
  expect((await rig.prompt("omp", "$ print(1)")).delivery).toMatchObject({ status: "refused", reason: "command" });

  await rig.turn("omp", 'go [tool todo] {"i":"Plan","op":"init","list":[{"phase":"Fix","items":["Read","Write"]}]}');
  await rig.agent("omp").becomes({ plan: { done: 0, total: 2, current: "Read" } });
});
