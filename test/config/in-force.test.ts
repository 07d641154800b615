import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startFleet } from "../support/fleet.ts";

const rule = (state) => `[[rules]]
kind = "deployer"
id = "asks"
state = "${state}"
match = 'Deploy to (\\w+)\\?'
detail = "wants to deploy: $1"
`;

test("--print-config reads a file from Windows, and prints one that loads back the same", async () => {
  const fleet = startFleet({
    config: `\uFEFF[Notify]\nTerminal = "OSC9"\n${rule("Blocked")}`.replaceAll("\n", "\r\n"),
  });
  const printed = await fleet.radar(["--print-config"]);
  expect(printed).toEqual({ status: 0, stdout: expect.stringContaining('terminal = "osc9"'), stderr: "" });
  const copy = join(fleet.home, "copy.toml");
  writeFileSync(copy, printed.stdout);
  fleet.configure("[notify\n");
  expect(await fleet.radar(["--print-config"], { env: { RADAR_CONFIG: copy } })).toEqual(printed);

  // The defaults are not this user's settings, and must not pass for them.
  const { status, error } = await fleet.json(["--print-config"]);
  expect([status, error.message]).toEqual([1, expect.stringContaining(`${fleet.configFile}: line 1`)]);
});

test("a user's rule reads a saved screen", async () => {
  const fleet = startFleet({ config: rule("blocked") });
  const explained = await fleet.ok(["agent", "explain", "--file", "-", "--kind", "deployer"], {
    input: "Deploy to prod?\n",
  });
  expect(explained).toMatchObject({ state: "blocked", detail: "wants to deploy: prod" });
});

test("a running daemon takes a rule when it is saved, and keeps it while the file is broken", async () => {
  const fleet = startFleet();
  fleet.script("deployer", "echo 'Deploy to prod?'; read -r _");
  await fleet.ok(["launch", "deployer", "--no-wait"]);
  const deployer = fleet.agent("deployer");
  await deployer.becomes("unknown");
  fleet.configure(rule("blocked"));
  await deployer.becomes({ state: "blocked", detail: "wants to deploy: prod" });

  const problems = async () => (await fleet.call("radar.hello")).problems;
  fleet.configure("[[rules]\n");
  await expect.poll(problems).toEqual([expect.stringContaining("line 1")]);
  expect(await deployer.lookedAt()).toBe("blocked");
  expect((await fleet.json(["daemon", "reload"])).status).toBe(1);

  // As most editors save.
  writeFileSync(`${fleet.configFile}.new`, rule("working"));
  renameSync(`${fleet.configFile}.new`, fleet.configFile);
  await deployer.becomes("working");
  expect(await problems()).toEqual([]);
});
