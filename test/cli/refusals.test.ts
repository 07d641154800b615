// A machine that is not fit to run on gets one clear line, and is left as it was.
import { chmodSync, chownSync, mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startFleet } from "../support/fleet.ts";

const contents = (fleet) => readdirSync(fleet.home, { recursive: true }).sort();

async function expectRefusal(fleet, args, words) {
  const before = contents(fleet);
  const result = await fleet.radar(args);
  expect(result).toEqual({ status: 1, stdout: "", stderr: expect.stringMatching(/^radar: .*\n$/) });
  expect(result.stderr).toMatch(words);
  expect(contents(fleet)).toEqual(before);
}

function socketFolder(fleet) {
  const folder = join(fleet.env.XDG_RUNTIME_DIR, "agent-radar");
  mkdirSync(folder, { mode: 0o700 });
  return folder;
}

test("a screen needs a terminal", async () => {
  const fleet = startFleet();
  for (const args of [[], ["--popup"], ["attach", "api"], ["demo"]])
    await expectRefusal(fleet, args, "needs a terminal");
});

test("tmux is missing, or too old", async () => {
  const fleet = startFleet();
  fleet.env.PATH = fleet.bin;
  rmSync(join(fleet.bin, "tmux"));
  await expectRefusal(fleet, ["launch", "claude"], "tmux is not on PATH. Install tmux 3.2 or later");
  fleet.script("tmux", "echo tmux 3.1c");
  await expectRefusal(fleet, ["ls"], "tmux 3.1c is too old");
});

test("the socket folder is open to others, or is a link", async () => {
  const fleet = startFleet();
  const folder = socketFolder(fleet);
  chmodSync(folder, 0o777);
  await expectRefusal(fleet, ["launch", "claude"], `chmod 700 ${folder}`);
  rmSync(folder, { recursive: true });
  symlinkSync(fleet.project, folder);
  await expectRefusal(fleet, ["launch", "claude"], `${folder} is a link`);
});

test("the socket folder is someone else's", async ({ skip }) => {
  skip(process.getuid() !== 0, "only root can give a folder away");
  const fleet = startFleet();
  chownSync(socketFolder(fleet), 54321, 54321);
  await expectRefusal(fleet, ["launch", "claude"], "belongs to another user (uid 54321)");
});
