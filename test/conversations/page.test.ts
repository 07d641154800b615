import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { viewOf } from "../../src/features/conversations/dashboard/page/view.ts";
import { ENTER, ESCAPE, TAB } from "../dashboard/driver.ts";
import { openDashboard } from "../dashboard/real.ts";
import { startFleet } from "../support/fleet.ts";
import { Reader, Transcript } from "./reading-rig.ts";

const [PAGE_UP, PAGE_DOWN] = ["\x1b[5~", "\x1b[6~"];
const CODE = "Use this:\n\n```sh\nnpm test\n```\n\nor\n\n```js\nrun(\x1b[201~'é');\n\tdone();\n```\n\nThat is **all**.";

async function start(write) {
  const fleet = startFleet();
  const transcript = await Transcript.of(await fleet.launch("api"));
  write(transcript);
  return { fleet, transcript };
}

async function open(write) {
  const { fleet, transcript } = await start(write);
  const reader = await Reader.open(fleet);
  await reader.press(`]${TAB}`);
  return { reader, transcript };
}

const cursorLine = ({ screen }) => /│▌(.*?) *│$/m.exec(screen.replace(/^│.*?│(?=│)/gm, ""))?.[1];

test("it follows the end, stays put when scrolled up, and takes back what was rewound", async () => {
  const { reader, transcript } = await open((one) => one.turns(1, 60));
  expect(reader.screen).toMatch(/Screen {2}Conversation {2}Overview/);
  expect(cursorLine(reader)).toBe("answer 60.");
  const fork = transcript.last;
  transcript.turns(61, 63);
  expect(await reader.poll()).toContain("answer 63.");
  transcript.last = fork;
  transcript.prompt("instead");
  expect(await reader.poll()).toMatch(/answer 60\.[\s\S]*instead/);
  expect(reader.screen).not.toContain("61.");

  const scrolled = await reader.press(PAGE_UP.repeat(2));
  transcript.turns(64, 65);
  expect(await reader.poll()).toBe(scrolled);
  // More than a page at once.
  transcript.turns(66, 400);
  expect(await reader.poll()).toBe(scrolled);
  expect(await reader.press("G")).toMatch(/live[\s\S]*answer 400\./);

  writeFileSync(transcript.path, "");
  transcript.last = null;
  transcript.prompt("afresh").raw("{]\n");
  expect(await reader.poll()).toMatch(/⚠ 1 unreadable[\s\S]*afresh[\s\S]*1 record could not be read: damaged/);
  expect(reader.screen).not.toContain("answer");
});

test("every turn is passed, in order, going up and then down, with only a part held at a time", async () => {
  const { reader } = await open((one) => one.turns(1, 320));
  for (const [key, turns] of [
    ["{", (at) => 320 - at],
    ["}", (at) => at + 2],
  ]) {
    for (let at = 0; at < (key === "{" ? 320 : 319); at++) {
      await reader.press(key);
      const { entries, pinned } = viewOf(reader.state);
      expect(entries.find(({ position }) => position === pinned.cursor.position).text).toBe(`question ${turns(at)}.`);
      expect(entries.length).toBeLessThanOrEqual(1000);
    }
  }
  expect(await reader.press("g")).toContain("┃ question 1.");
  expect(await reader.press(PAGE_DOWN)).not.toContain("┃ question 1.");
});

test("a search covers what has not been read, and unfolds the result that holds a match", async () => {
  const { reader } = await open((one) => {
    one.prompt("find the 針").call("Grep", { pattern: "x" }, "hay\nNeedle one\nhay\nneedle two").turns(1, 200);
    one.answer("the needle again").turns(201, 202);
  });
  expect(await reader.press(`/needle${ENTER}`)).toContain("2 of 2");
  expect(cursorLine(reader)).toBe("the needle again");
  const visited = [];
  for (const key of "nnnN") visited.push((await reader.press(key)) && cursorLine(reader));
  expect(visited).toEqual(["  │ needle two", "  │ Needle one", "the needle again", "  │ Needle one"]);
  expect(reader.screen).toMatch(/▾ Grep x[\s\S]*question 1\./);
  expect(await reader.press(`/針${ENTER}`)).toContain("1 of 1");
  expect(await reader.press(`/q.*n${ENTER}`)).toContain("no match");
  expect(await reader.press(ESCAPE)).not.toContain("no match");
  expect(reader.state.focus).toBe("details");
});

test("calls unfold, a subagent opens from its call, and what is copied is what was shown", async () => {
  const { reader, transcript } = await open((one) => {
    one.subagent("a1").prompt("Look around").answer("I looked");
    one.prompt("go").call("Agent", { description: "explore" }, "all\x1b[2J seen", { subagent: "a1" }).answer(CODE);
  });
  expect(reader.screen).not.toContain("all seen");
  expect(reader.styleOf("all.")).toMatchObject({ bold: true });
  await reader.press(`yYjs${ENTER}`);
  expect(reader.copied).toEqual([CODE.replace("\x1b[201~", ""), "run('é');\n\tdone();"]);
  reader.click("npm test");
  await reader.press("Y");
  expect(reader.copied.at(-1)).toBe("npm test");

  const unfolded = await reader.press(`<${ENTER}`);
  expect(unfolded).toMatch(/▾ Agent explore ↳ subagent.*\n.*all seen/);
  expect(await reader.press("o")).toMatch(/api ↳ subagent[\s\S]*I looked/);
  expect(await reader.press(ESCAPE)).toBe(unfolded);
  expect(await reader.press("Go")).toMatch(/Subagents[\s\S]*Look around/);

  transcript.answer("word ".repeat(15_000));
  await reader.press(ESCAPE);
  await reader.poll();
  expect(await reader.press("y")).toContain("Nothing was copied: the answer has 75000 bytes");
  expect(reader.copied).toHaveLength(3);
  expect(await reader.press("z")).not.toContain("Fleet");
  for (const [width, height] of [
    [1, 1],
    [7, 4],
    [31, 6],
  ])
    expect(reader.resize(width, height).screen.split("\n")).toHaveLength(height);
  expect(await reader.resize(80, 24).press("q")).toContain("Fleet");
});

test("a copy reaches the terminal's clipboard: directly, through tmux as it comes, and from a popup", async () => {
  const { fleet, transcript } = await start((one) => one.prompt("go").answer("first é"));
  const { terminal } = await openDashboard(fleet);
  // The stand-in for a terminal keeps what OSC 52 gives it.
  fleet.tmux("terminal", "set", "-s", "set-clipboard", "on");
  const copies = async (text) => {
    await terminal.shows(`▌${text}`);
    terminal.press("y");
    await terminal.shows("Sent the answer to the clipboard");
    await expect.poll(() => fleet.tmux("terminal", "show-buffer")).toBe(text);
  };
  terminal.press("]", "Tab");
  await copies("first é");
  terminal.press("q");
  await terminal.shows("ready$");

  const settings = join(fleet.home, ".tmux.conf");
  writeFileSync(settings, 'bind g display-popup -w 90% -h 90% -E "radar --popup"\n');
  fleet.tmux("default", "-f", settings, "new-session", "-d", "-s", "mine", "radar");
  terminal.run("TERM=xterm-256color tmux attach");
  await terminal.shows("Fleet · current");
  terminal.press("]", "Tab");
  await terminal.shows("▌first é");
  transcript.answer("second");
  await copies("second");

  fleet.tmux("default", "new-window", "/bin/sh");
  transcript.answer("third");
  terminal.press("C-b", "g");
  await terminal.shows("t read");
  terminal.press("t");
  await copies("third");
});
