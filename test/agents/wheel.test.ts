// The wheel in each real agent, attached, on the alternate screen and inline.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { openDashboard, RIBBON } from "../dashboard/real.ts";
import { KINDS, startRig } from "./rig.ts";

/** Its usual screen, and what gives it the other. */
const SCREENS = {
  pi: ["alternate", { args: ["--tui-mode", "regular"] }],
  claude: ["alternate", { file: ".claude/settings.json", set: { tui: "default" } }],
  codex: ["alternate", { args: ["--no-alt-screen"] }],
  // Radar does not read this interface, so its prompts are typed.
  opencode: ["alternate", { args: ["--mini"], isUnread: true }],
  gemini: ["inline", { file: ".gemini/settings.json", set: { ui: { useAlternateBuffer: true } } }],
};

const CASES = KINDS.flatMap((kind) =>
  ["alternate", "inline"].map((screen) => [kind, screen, SCREENS[kind][0] === screen ? {} : SCREENS[kind][1]]),
);

test.each(CASES)("%s, %s: the wheel scrolls back and forth", { timeout: 200_000 }, async (kind, screen, how) => {
  const rig = await startRig();
  if (how.file) {
    const file = join(rig.home, how.file);
    const old = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
    mkdirSync(dirname(file), { recursive: true });
    const ui = how.set.ui && { ...old.ui, ...how.set.ui };
    writeFileSync(file, JSON.stringify({ ...old, ...how.set, ui }));
  }
  const agent = await rig.start(kind, "api", "--", ...(how.args ?? []));
  const { terminal } = await openDashboard(rig);
  terminal.press("o");
  await terminal.shows(RIBBON("api"));
  const say = async (text) => {
    if (!how.isUnread) return void (await rig.ok(["agent", "prompt", "api", text, "--wait"]));
    await terminal.shows(/ctrl\+p cmd/);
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
});
