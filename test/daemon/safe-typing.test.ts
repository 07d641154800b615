import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startFleet } from "../support/fleet.ts";

const send = (fleet, name, text, ...flags) => fleet.json(["agent", "prompt", name, text, ...flags]);

function setClaude(fleet, name, settings) {
  mkdirSync(join(fleet.home, ".claude"), { recursive: true });
  writeFileSync(join(fleet.home, ".claude", name), JSON.stringify(settings));
}

test("a dialog that opens just as a steered prompt is sent is not answered", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a", { quirks: "dialog-on-submit" });
  await agent.order({ prompt: "[hang]" });
  await agent.becomes("working");
  expect(await send(fleet, "a", "hello", "--if-busy", "steer")).toMatchObject({
    status: 1,
    delivery: { status: "unconfirmed", reason: "blocked:permission" },
  });
  expect([await agent.log("answer"), (await agent.get()).state]).toEqual([[], "blocked"]);
});

test("with no safe key a prompt waits out a turn and a background job, says why, and keeps its place", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a", { witnesses: "hooks" });
  await send(fleet, "a", "[hang]");
  await send(fleet, "a", "later");
  for (const text of ["first", "second"])
    expect((await send(fleet, "a", text, "--if-busy", "steer", "--request-id", text)).delivery).toMatchObject({
      status: "queued",
      message: expect.stringContaining("a dialog could open"),
    });
  const typed = await agent.input();
  await agent.order({ finish: { background_tasks: [{ type: "shell", status: "running" }] } });
  await expect.poll(async () => (await fleet.ok(["op", "get", "first"])).operation.delivery.reason).toBe("background");
  expect(await agent.input()).toBe(typed);
  await agent.order({ prompt: "the job has ended" });
  await expect.poll(() => agent.prompts()).toEqual(["[hang]", "the job has ended", "first", "second", "later"]);
});

test("a prompt that the user's own hook turns away fails with its reason, and the next one goes in", async () => {
  const fleet = startFleet();
  const command = "! grep -q SECRET || { echo no secrets >&2; exit 2; }";
  setClaude(fleet, "settings.json", { hooks: { UserPromptSubmit: [{ hooks: [{ type: "command", command }] }] } });
  await fleet.launch("a");
  expect(await send(fleet, "a", "a SECRET", "--wait")).toMatchObject({
    status: 1,
    delivery: { status: "refused", reason: "hook", message: expect.stringMatching(/: no secrets$/) },
  });
  expect(await send(fleet, "a", "hello", "--wait")).toMatchObject({ status: 0, delivery: { status: "accepted" } });
});

test("a key that slips in with a prompt shows in its receipt", async () => {
  const fleet = startFleet();
  await fleet.launch("a", { quirks: "stray-key" });
  expect(await send(fleet, "a", "delete branch old")).toMatchObject({
    status: 1,
    delivery: { status: "unconfirmed", reason: "changed" },
  });
});

test("an agent with no key that sends a prompt gets no byte, and the receipt names the file", async () => {
  const fleet = startFleet();
  const bindings = { enter: "chat:newline", "ctrl+x enter": null, escape: null };
  setClaude(fleet, "keybindings.json", { bindings: [{ context: "Chat", bindings }] });
  const agent = await fleet.launch("a", { args: ["--prompt", "at launch"] });
  await agent.becomes({ state: "idle", queued: 0 });
  const naming = expect.stringContaining("keybindings.json");
  expect((await send(fleet, "a", "hello")).delivery).toMatchObject({ status: "refused", message: naming });
  expect((await fleet.json(["agent", "interrupt", "a"])).error).toMatchObject({ message: naming });
  expect(await agent.input()).toBe("");
});

test("an interrupt succeeds only once the turn has ended", async () => {
  const fleet = startFleet();
  const quirks = ["insert-mode", "no-interrupt"];
  const [vim, deaf] = await Promise.all(
    quirks.map(async (name) => {
      await fleet.launch(name, { quirks: name });
      await send(fleet, name, "[hang]");
      return fleet.json(["agent", "interrupt", name]);
    }),
  );
  expect(vim).toMatchObject({ status: 0, agent: { state: "idle" } });
  expect(deaf).toMatchObject({ status: 1, error: { code: "no_effect" } });
});
