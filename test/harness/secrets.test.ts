import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseEnvFile, readEnvFile } from "../../src/features/harnesses/model/env-file.ts";
import { secretsOf } from "../../src/features/harnesses/model/secrets.ts";
import { censorFor } from "../../src/model/censor.ts";
import { connectTools } from "../orchestration/client.ts";
import { harnessFleet, shell } from "./rig.ts";

const KEY = "-----BEGIN KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEF\n\nq+Zr/zebra9w==\n-----END KEY-----";

test.each([
  [`K="${KEY}"\nB=1`, { K: KEY, B: "1" }],
  [`export K = '${KEY}' # prod\r\nB=1`.replaceAll(/\r?\n/g, "\r\n"), { K: KEY, B: "1" }],
  ['K="\n# kept\nA=b\n"', { K: "\n# kept\nA=b\n" }],
  ['K="{\n  "a": "b",\n  "c": "\\""\n}"', { K: '{\n  "a": "b",\n  "c": "\\""\n}' }],
  ['A="open\nB="x"\nC=2', { A: '"open', B: "x", C: "2" }],
  ['A="x" # note\nB=5"', { A: '"x" # note', B: '5"' }],
  ['A="open\nB="two\nlines"', { A: '"open', B: "two\nlines" }],
  ['A="C:\\dir\\"\nB=5"', { A: "C:\\dir\\", B: '5"' }],
])("a quoted value may span lines, and a stray quote stays on its own: %j", (text, variables) => {
  expect(parseEnvFile(text)).toEqual(variables);
});

test("a line that may be part of a value is known only by its number", () => {
  expect(readEnvFile("K=first\nq+Zr/zebra9w==")).toEqual({ variables: { K: "first" }, oddLines: [2] });
});

test("a PIN is hidden and a switch is not, and hiding twice changes nothing", () => {
  const censor = censorFor(secretsOf({ DOOR: "4821", A: "1", B: "true", C: "false", PORT: "3000", MY_WORD: "WORD" }));
  const once = censor("pin4821 1 true false :3000 48 21 WORD");
  expect([once, censor(once)]).toEqual(Array(2).fill("pin[DOOR] 1 true false :3000 48 21 [MY_WORD]"));
});

test("no part of a value shows, wherever a screen wraps, colours or cuts it", () => {
  const value = fc.string({ unit: fc.constantFrom(..."0123456789"), minLength: 12, maxLength: 60, size: "max" });
  const gap = fc.constantFrom("\n", "  \n  ", " │\n│ ", " ⏎ ", "\x1b[1;31m", "\x1b[m\n\x1b[1m");
  const property = fc.property(value, gap, fc.integer({ min: 1, max: 20 }), fc.nat(6), (V, between, width, cut) => {
    const censor = censorFor(secretsOf({ V }));
    const laid = (text) => text.match(new RegExp(`.{1,${width}}`, "g")).join(between);
    for (const text of [`a ${laid(V)} b`, `a ${laid(V.slice(0, V.length - cut))}… b`, `${laid(V.slice(cut))} b`]) {
      expect(censor(text).replace(/\x1b\[[\d;]*m/g, "")).not.toMatch(/\d/);
      expect(censor(text).split("\n")).toHaveLength(text.split("\n").length);
    }
  });
  fc.assert(property, { seed: 17, numRuns: 300 });
});

test("no value of env_file leaves the daemon, from a harness or its worker, after an edit and a new daemon too", async () => {
  const token = `zebra${"0123456789".repeat(30)}`;
  const prints = `printf %s "$KEY" > ~/key; printf '\\033]2;%s\\007' "$PIN"; echo "$TOKEN $PIN $ON"; echo "$KEY"; echo end; sleep 600`;
  const keys = 'enabled = true\nenv_file = "a.env"';
  const fleet = harnessFleet(
    `${shell("talker", prints, keys)}[harness.lead]\nharness = "claude"\nmcp_allow = ["read", "write"]\n${keys}`,
  );
  const envFile = join(dirname(fleet.file), "a.env");
  writeFileSync(envFile, `TOKEN=${token}\nKEY="${KEY}"\nPIN=zeb42\nON=true\n`);
  await fleet.startDaemon();
  await expect.poll(() => fleet.log("talker")).toContain("[TOKEN] [PIN] true\n[KEY]\nend");
  expect(spawnSync("cat", [join(fleet.home, "key")]).stdout.toString()).toBe(KEY);
  const lead = fleet.agent("lead");
  await lead.becomes("idle");
  const tools = await connectTools(fleet, { as: lead });
  const worker = await tools.spawn("worker", "Work\n[hang]");
  await worker.order({ permission: { command: `curl -u zeb42 ${token}`, toolMs: 0 } });
  await worker.becomes({ state: "blocked", dialog: { choices: expect.any(Array) } });
  await expect.poll(async () => (await lead.prompts()).join()).toContain("curl -u [PIN]");

  const everything = async (agent) => [
    ...(await Promise.all(
      ["visible", "recent", "recent-unwrapped"].map((source) => fleet.call("radar.agent.read", { agent, source })),
    )),
    await fleet.call("radar.pane.read", { pane: agent }),
    await fleet.call("radar.screen.peek", { agent }),
    await fleet.call("radar.screen.history", { agent }),
    await fleet.call("radar.agent.explain", { agent }),
    await fleet.call("radar.agent.wait", { agent, timeout_ms: 0 }),
    await tools.call("read_agent", { agent_id: agent }),
  ];
  const handedOn = async () =>
    JSON.stringify([
      await everything("talker"),
      await everything("worker"),
      await fleet.call("radar.pane.list"),
      await fleet.agents(),
      await lead.prompts(),
      fleet.lines("desktop.log"),
    ]);
  const LEAK = /zeb|0123456789|MIIE/;
  expect(await handedOn()).not.toMatch(LEAK);
  writeFileSync(envFile, "TOKEN=rotated\n");
  await fleet.killDaemon();
  await fleet.startDaemon();
  expect(await handedOn()).not.toMatch(LEAK);
  await fleet.ok(["stop", "talker"]);
  expect((await fleet.ok(["agent", "read", "talker"])).text).toContain("[TOKEN] [PIN] true");
  // Once the hooks' own reports have been taken from the spool.
  await expect.poll(() => spawnSync("grep", ["-rlE", "zeb|MIIE", fleet.state]).stdout.toString()).toBe("");
});
