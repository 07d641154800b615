import { expect, test } from "vitest";
import { startPushService, startWeb } from "../support/web.ts";
import { KINDS, startRig } from "./rig.ts";

test.for(KINDS)("%s: a dialog is one push and so is the turn's end, with or without a terminal on it", async (kind) => {
  const [rig, service] = await Promise.all([startRig(), startPushService()]);
  rig.configure("[notify]\nhold_seconds = 1");
  const phone = await (await startWeb(rig, { pushService: service })).pair();
  await phone.post("/api/push", { subscription: service.subscribe() });
  const [agent, page] = await Promise.all([rig.start(kind), phone.connect()]);
  const pushed = () => service.received.map(({ message }) => message.notification);
  const [asks, done] = [`${kind} is blocked: permission`, `${kind} is done`].map((title) => ({ title }));

  await page.call("radar.agent.prompt", { agent: kind, text: "go [shell]" });
  await expect.poll(pushed).toMatchObject([{ ...asks, body: expect.stringContaining("touch approved") }]);
  const { dialog } = await agent.becomes({ dialog: { id: expect.any(String) } });
  expect(rig.approved()).toBe(false);
  await page.call("radar.agent.answer", { agent: kind, choice: "1", dialog: dialog.id });
  await expect.poll(pushed).toMatchObject([asks, done]);
  expect(rig.approved()).toBe(true);

  const terminal = await rig.openTerminal();
  terminal.run(`radar attach ${kind}`);
  await terminal.shows("Ctrl-q");
  await agent.becomes("idle");
  await rig.turn(kind, "again [after 2000]");
  await expect.poll(pushed).toMatchObject([asks, done, done]);
  expect((await rig.ok(["notify", "log"])).notices).toHaveLength(3);
});
