import { rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { harnessFleet } from "../harness/rig.ts";
import { addByCommand, startFleets } from "../hosts/rig.ts";
import { startFleet } from "../support/fleet.ts";
import { Transcript } from "./reading-rig.ts";

const texts = ({ entries }) => entries.map(({ text }) => text);

test("history show gives a whole conversation by name, id or prefix, and counts what it could not read", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("api");
  const show = async (...args) => (await fleet.ok(["history", "show", ...args])).conversation;
  const refusal = async (name) => (await fleet.json(["history", "show", name])).error;
  expect(await refusal("api")).toMatchObject({ code: "no_conversation" });

  const transcript = (await Transcript.of(agent)).turns(1, 600);
  transcript.raw('{"type":"hologram"}\n{"type":"hologram"}\nnot json\n').prompt("last \x1b]52;c;aGk=\x07words");
  transcript.call("Bash", { command: "cat `x`" }, "```\noops", { failed: true }).answer("# Done");
  await fleet.ok(["stop", "api"]);
  transcript.raw('{"type":"us');
  const whole = await show("api");
  expect(whole).toMatchObject({
    id: transcript.id,
    kind: "claude",
    title: "question 1.",
    agent: "api",
    cwd: fleet.project,
  });
  expect(whole.unread).toEqual({ damaged: 2, too_long: 0, unknown: 2 });
  expect(whole.entries[0]).toEqual({ role: "user", text: "question 1.", at: expect.stringMatching(/^\d{4}-.*Z$/) });
  const answers = texts(whole).filter((text) => text.startsWith("answer"));
  expect(answers).toEqual(Array.from({ length: 600 }, (_, index) => `answer ${index + 1}.`));

  const { stdout } = await fleet.radar(["history", "show", transcript.id, "--last", "2", "--results"]);
  expect(stdout).toMatch(/## Prompt · .*\n\nquestion 600\.\n\n## Answer/);
  expect(stdout).toContain("last words");
  expect(stdout).toContain("- `` Bash: cat `x` `` · failed\n\n  ````\n  ```\n  oops\n  ````\n\n# Done");
  expect(stdout).toContain("4 records could not be read: 2 damaged, 2 of an unknown type.");
  expect(stdout).not.toMatch(/question 599|\x1b/);

  await fleet.ok(["agent", "forget", "api", "--yes"]);
  expect(await show(transcript.id.slice(0, 6))).toEqual({ ...whole, agent: null });
  for (const id of ["abcd1111", "abcd2222"]) new Transcript(fleet, id).prompt(id);
  expect(await refusal("abcd")).toMatchObject({ code: "ambiguous", message: expect.stringContaining("abcd2222") });
  rmSync(transcript.path);
  expect(await refusal(transcript.id)).toMatchObject({ code: "not_found" });
});

test("pages say cheaply what is new, and another host's conversation and recap are read through its link", async () => {
  const [here, there] = startFleets();
  const transcript = (await Transcript.of(await there.launch("far"))).turns(1, 100);
  await addByCommand(here, "box", there);
  const read = (more) => here.call("radar.conversation.read", { conversation: "box/far", ...more });
  const page = await read();
  expect(page).toMatchObject({ conversation: { agent: "box/far" }, older: true, newer: false });
  expect(await read({ since: page.mark })).toMatchObject({ unchanged: true, entries: [] });
  transcript.prompt("one more");
  expect(texts(await read({ since: page.mark }))).toEqual([...texts(page).slice(-4), "one more"]);
  expect(texts(await read({ before: page.entries[0].position })).at(-1)).toBe("answer 75.");
  expect(await read({ after: -1 })).toMatchObject({
    older: false,
    newer: true,
    entries: { 0: { text: "question 1." } },
  });

  transcript.call("Read", { file_path: "big" }, "x".repeat(3_000_000));
  expect((await read()).entries.at(-1).cut).toBe(2_980_000);
  const { conversation } = await here.ok(["history", "show", `box/${transcript.id.slice(0, 8)}`]);
  expect([conversation.agent, conversation.entries.length, conversation.entries.at(-1).cut]).toEqual([
    "box/far",
    403,
    2_000_000,
  ]);
  expect((await here.ok(["recap"])).recap.agents).toMatchObject([{ name: "box/far", turn_count: 101 }]);
});

test("a harness's secret is masked in what is shown and summed up, and cannot be searched for", async () => {
  const fleet = harnessFleet('[harness.lead]\nharness = "claude"\nenabled = true\nenv_file = "a.env"');
  writeFileSync(join(dirname(fleet.file), "a.env"), "TOKEN=zebra0123456789\n");
  await fleet.startDaemon();
  await fleet.agent("lead").becomes("idle");
  const transcript = await Transcript.of(fleet.agent("lead"));
  const said = "use zebra0123456789";
  transcript.prompt(said).call("Bash", { command: said }, said, { failed: true }).answer(said);
  transcript.subagent("a1").prompt(said);
  for (const args of [["recap"], ["history", "show", transcript.id], ["history", "show", "lead", "--subagent", "a1"]]) {
    const json = JSON.stringify(await fleet.ok(args));
    expect([json.includes("use [TOKEN]"), json.includes("zebra")]).toEqual([true, false]);
  }
  const found = async (text) => (await fleet.call("radar.conversation.find", { conversation: "lead", text })).total;
  expect([await found("use"), await found("zebra")]).toEqual([3, 0]);
});
