// From a new phone to merged work, by taps alone. The scripted agent and the real ones all take this path.
import { expect } from "vitest";
import { startPushService, startWeb } from "../support/web.ts";
import { openDevice, pair, withPushService } from "./browser.ts";

/** `task` makes the agent ask leave to write `file`, and then say `answer`. `onAsked` runs once it has asked. */
export async function fromPairingToMerge(fleet, main, { kind, task, file, answer, onAsked }) {
  await fleet.ok(["workspace", "create", "project"]);
  const pushService = await startPushService();
  const web = await startWeb(fleet, { pushService });
  const page = await openDevice(web);
  const worker = await withPushService(page, pushService.subscribe());
  await pair(page, web.pairing.code);
  expect(page.place()).toBe("/");
  await page.button("Turn on").click();
  await page.button("Turn on").waitFor({ state: "detached" });
  await worker.watch();

  await page.link("New task").click();
  await page.box("Task").fill(task);
  await page.getByRole("radio", { name: kind, exact: true }).check();
  await page.box("Name").fill("task");
  await page.button("Launch").click();
  await page.getByRole("heading", { name: "task", exact: true, level: 1 }).waitFor({ timeout: 60_000 });
  const agent = fleet.agent("task");
  const asking = (more) => agent.becomes({ dialog: { id: expect.any(String) }, ...more }, { timeout: 60_000 });
  if ((await asking()).reason === "trust") {
    await page.getByRole("button", { name: /^Trust (parent|this folder$)/ }).click();
    await page.button("Allow", page.sheet).click();
    await page.receipt("Answered task");
  }
  const { id, dialog } = await asking({ reason: "permission" });
  await page.goto("/fleet");
  await onAsked?.(await agent.get());
  const pushed = () => pushService.received.find(({ text }) => /permission/.test(text));
  await expect.poll(pushed).toBeDefined();
  const notice = await worker.deliver(pushed().text);
  expect(notice.title).toContain("task");
  await worker.tap();
  await expect.poll(page.place).toBe(`/agents/${id}`);

  const request = page.getByRole("region", { name: "Request" });
  await page.shows(
    dialog.text
      .split("\n")
      .find((line) => /\w/.test(line))
      .trim(),
    request,
  );
  await request.locator(".primary").click();
  await page.receipt("Answered task");
  await agent.becomes("done", { timeout: 60_000 });
  await page.link("Conversation").click();
  await page.shows(answer, page.getByRole("region", { name: "Conversation" }));

  await page.link("Changes").click();
  await page.shows(file);
  await page.button("Finish").click();
  await page.box("Commit message").fill("Do the task");
  await page.button("Merge and finish").click();
  await page.receipt("Finished task: merged 1 file into main");
  await page.shows("Nothing needs you");
  expect([main.git("log", "-1", "--format=%s"), await fleet.agents()]).toEqual(["Do the task", []]);
  expect(main.changed("HEAD~")).toEqual([file]);
}
