import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readScreen } from "../../src/model/screen/read.ts";
import { parseSaved } from "../../src/model/screen/saved.ts";
import { readRecording } from "../screens/recorded.ts";
import { startFleet } from "../support/fleet.ts";

test("a saved screen has no secret in it, and is a recording as it is", async () => {
  const fleet = startFleet();
  const secrets = ["zebra-0123456789", `ghp_zebra${"x".repeat(24)}`, "zebrapass"];
  await fleet.ok(["launch", "claude", "--name", "a"], { env: { MY_API_KEY: secrets[0] } });
  const agent = fleet.agent("a");
  await fleet.call("radar.agent.prompt", { agent: "a", text: "Work\n[hang]" });
  const command = `curl ${secrets[0]} ${secrets[1]} db://me:${secrets[2]}@db`;
  await agent.order({ permission: { command, toolMs: 0 } });
  await agent.becomes({ state: "blocked", detail: expect.stringContaining("zebra") });

  const file = join(fleet.home, "screen.txt");
  const save = (path = file) => fleet.json(["agent", "explain", "a", "--save", path]);
  expect(await save()).toMatchObject({ status: 0, state: "blocked", saved: file });
  const text = readFileSync(file, "utf8");
  expect([text.includes("zebra"), statSync(file).mode & 0o777]).toEqual([false, 0o600]);
  expect(parseSaved(text).report).toMatchObject({
    kind: "claude",
    installed_version: "0.0.0",
    evidence: expect.arrayContaining([expect.objectContaining({ source: "screen", decided: true })]),
  });

  const read = { reason: "permission", detail: "wants to run: curl [MY_API_KEY] [SECRET] db://me:[SECRET]@db" };
  const { spec, screen, state } = readRecording("claude", "blocked--report--120x40.txt", text);
  expect(screen.title).not.toBe("");
  expect(readScreen(spec, screen)).toMatchObject({ activity: state, ...read });
  expect(await fleet.ok(["agent", "explain", "--file", file])).toMatchObject({ state: "blocked", ...read });

  expect((await save()).status).toBe(0);
  const notes = join(fleet.home, "notes.txt");
  writeFileSync(notes, "mine");
  expect((await save(notes)).error.code).toBe("unwritable_file");
  expect(readFileSync(notes, "utf8")).toBe("mine");
  expect((await save(join(fleet.home, "no/such/folder"))).error.message).toContain("cannot be written (ENOENT)");
  await fleet.call("radar.agent.stop", { agent: "a" });
  expect((await save()).error.message).toContain("no screen to save");
});
