import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startFleet } from "../support/fleet.ts";

function notifiedFleet() {
  const fleet = startFleet({ config: '[notify]\ncommand = ["sh", "-c", "cat >> $HOME/events.jsonl"]\n' });
  const linesOf = (name) =>
    readFileSync(join(fleet.home, name), { encoding: "utf8", flag: "a+" }).split("\n").slice(0, -1);
  const events = () =>
    linesOf("events.jsonl")
      .map((line) => JSON.parse(line).agent)
      .map(({ name, state }) => `${name} ${state}`);
  return { fleet, events, desktop: () => linesOf("desktop.log") };
}

test("each event is announced once, through reminders and restarts of the daemon", async () => {
  const { fleet, events, desktop } = notifiedFleet();
  const [a, b] = await Promise.all([fleet.launch("a"), fleet.launch("b", { witnesses: "none" })]);
  await a.order({ prompt: "hello" });
  await expect.poll(events).toEqual(["a done"]);
  await b.order({ prompt: "[shell a <b> && c]" });
  await expect.poll(events).toEqual(["a done", "b blocked"]);
  for (const _reminder of [1, 2]) await a.order({ hook: ["Notification", { notification_type: "idle_prompt" }] });
  await fleet.killDaemon();
  await fleet.startDaemon();

  await a.order({ prompt: "[hang]" });
  await a.becomes("working");
  await a.type("Escape");
  await a.becomes("idle");
  fleet.tmux("radar", "kill-window", "-t", "project:a");
  await expect.poll(events).toEqual(["a done", "b blocked", "a lost"]);
  await expect.poll(desktop).toHaveLength(3);
  expect(desktop()[1]).toBe("--app-name=Radar -- b is blocked: permission wants to run: a &lt;b&gt; &amp;&amp; c");
});

test("the agent that the user is looking at is not announced, and a launch does not move them", async () => {
  const { fleet, events } = notifiedFleet();
  const [a, b] = await Promise.all([fleet.launch("a"), fleet.launch("b")]);
  const terminal = await fleet.openTerminal();
  terminal.run("radar attach a");
  await terminal.shows("Ctrl-q");
  await a.order({ prompt: "for a" });
  await a.becomes({ state: "idle", turn: 1 });
  await fleet.launch("c");
  await b.order({ prompt: "for b" });
  await expect.poll(events).toEqual(["b done"]);
  expect(terminal.screen()).toContain("for a");
});

test("on macOS the notice goes to osascript as arguments", async () => {
  const fleet = startFleet({ env: { RADAR_PLATFORM: "macos" } });
  fleet.script("osascript", 'shift 6; printf "%s|" "$@" > "$HOME/notice"');
  await (await fleet.launch("a")).order({ prompt: '[shell echo "hi"]' });
  await expect
    .poll(() => readFileSync(join(fleet.home, "notice"), "utf8"))
    .toBe('a is blocked: permission|wants to run: echo "hi"|');
});
