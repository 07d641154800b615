import { expect, test } from "vitest";
import { openDashboard, RIBBON } from "../dashboard/real.ts";
import { KINDS, startRig } from "./rig.ts";
import { needing, traitsOf } from "./traits.ts";

for (const kind of KINDS) {
  const { usual, other, unread } = traitsOf(kind).screens;
  const rare = usual === "inline" ? "alternate" : "inline";
  test(`${kind}, ${usual}: the wheel scrolls back and forth`, () => scrolls(kind, usual));
  needing(kind, "otherScreen")(`${kind}, ${rare}: the wheel scrolls back and forth`, () =>
    scrolls(kind, rare, other, unread),
  );
}

async function scrolls(kind, screen, setUp?, unread?) {
  const rig = await startRig();
  const agent = await rig.start(kind, "api", "--", ...(setUp?.(rig) ?? []));
  const { terminal } = await openDashboard(rig);
  terminal.press("o");
  await terminal.shows(RIBBON("api"));
  const say = async (text) => {
    if (!unread) return void (await rig.ok(["agent", "prompt", "api", text, "--wait"]));
    await terminal.shows(unread);
    terminal.press("-l", text);
    await terminal.shows(text);
    terminal.press("Enter");
    await terminal.shows(new RegExp(`${text}.*PONG`, "s"));
  };
  for (const text of ["needle", ...Array.from({ length: 6 }, (_, n) => `filler ${n}`)]) await say(`Say ${text}`);
  const pane = (await agent.get()).location.pane.split(":").at(-1);
  const flags = rig.tmux("radar", "display", "-p", "-t", pane, "#{alternate_on} #{mouse_any_flag}");
  expect(flags).toBe(screen === "alternate" ? "1 1" : "0 0");
  await terminal.shows("Say filler 5");
  expect(terminal.screen()).not.toContain("Say needle");

  // As a terminal does, it reports the wheel only while it is asked to.
  const turn = (button) => () => {
    if (terminal.fact("#{mouse_any_flag}") === "1") terminal.press("-l", `\x1b[<${button};20;8M`);
    return terminal.screen();
  };
  await expect.poll(turn(64), { interval: 150 }).toContain("Say needle");
  await expect.poll(turn(65), { interval: 150 }).toMatch(/^(?!.*frozen).*Say filler 5/s);
  await terminal.shows(RIBBON("api"));
  // Nothing was left in its input box, and the pane is in no mode.
  await say("Say last");
  expect(rig.prompts().at(-1)).toBe("Say last");
}
