// A fleet of the real agents, worked from the dashboard alone.
import { expect, test } from "vitest";
import { escapeFrom, openDashboard, RIBBON, selected, sizeOf } from "../dashboard/real.ts";
import { KINDS, startRig } from "./rig.ts";

/** No more than a small machine can run at once. */
const TEAM = KINDS.slice(0, 5);
/** The others get the prompt that asks. One is left out, to show that only those marked do. */
const ASKING = TEAM.length > 1 ? TEAM.slice(0, -1) : TEAM;

test.each([
  [130, 40, /^(66|71)x35$/],
  [80, 24, /^76x20$/],
])(
  "launch, prompt, answer, attach, type, hop, search and return, at %i×%i",
  { timeout: 400_000 },
  async (columns, rows, fitted) => {
    const rig = await startRig();
    const { terminal } = await openDashboard(rig, { columns, rows });
    for (const kind of TEAM) {
      terminal.press("L");
      await terminal.shows("Launch an agent");
      terminal.press("Tab");
      await terminal.shows(new RegExp(`[○●] ${kind}`));
      terminal.press(kind, "Enter");
      await terminal.shows(selected(kind));
      await rig.agent(kind).becomes("idle");
      await expect.poll(() => sizeOf(rig.agent(kind))).toMatch(fitted);
      terminal.press("i", `needle-${kind}`, "C-j", "second line", "Enter");
      await terminal.shows(new RegExp(`${kind}: (accepted|observed)`));
      await escapeFrom(terminal, "Prompt ");
      await terminal.shows(new RegExp(`${kind} · done.*PONG`, "s"));
      expect(rig.prompts().at(-1).trimEnd()).toBe(`needle-${kind}\nsecond line`);
    }

    terminal.press(
      "g",
      "j",
      ...TEAM.map((kind) => (ASKING.includes(kind) ? "v" : "j")),
      "i",
      "Create the marker [shell]",
      "Enter",
    );
    for (const kind of ASKING) await rig.agent(kind).becomes({ state: "blocked", dialog: { id: expect.any(String) } });
    await escapeFrom(terminal, "Prompt ");
    await terminal.hides("marked");
    terminal.press("I");
    await terminal.shows(/Inbox · .*blocked: permission/s);
    terminal.press(...ASKING.map(() => "1"));
    for (const kind of ASKING) await rig.agent(kind).becomes("done");
    expect(rig.approved()).toBe(ASKING.length > 0);

    terminal.press("q", "g", "j", "Enter");
    for (const kind of TEAM) {
      await terminal.shows(RIBBON(kind));
      terminal.press("-l", `typed [${kind}]`);
      await terminal.shows(`typed [${kind}]`);
      terminal.press("-l", "\x1b[13;2u");
      terminal.press("-l", "below");
      await terminal.shows(/typed \[\w+\].*\n.*below/);
      // Some agents take an Enter that follows typing at once for part of a paste.
      const submitted = () => {
        terminal.press("Enter");
        return rig.prompts().at(-1).trimEnd();
      };
      await expect.poll(submitted, { interval: 1500 }).toBe(`typed [${kind}]\nbelow`);
      await rig.agent(kind).becomes("idle");

      terminal.press("C-b", "[");
      await terminal.shows(/frozen · line [1-9]|keeps its own history/);
      if (terminal.screen().includes("frozen")) {
        terminal.press("/", `needle-${kind}`, "Enter");
        await terminal.shows(new RegExp(`/needle-${kind} (\\d+) of \\1`));
      }
      terminal.press("q");
      await terminal.shows(RIBBON(kind));
      terminal.press("C-b", "l");
    }
    await terminal.shows(RIBBON(TEAM[0]));
    terminal.press("C-q");
    await terminal.shows(selected(TEAM[0]));
  },
);
