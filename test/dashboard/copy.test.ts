// Scrollback's colours, its selection, and the wheel while attached.
import { expect, test } from "vitest";
import { printedLines, recoloured, textBetween } from "../../src/dashboard/overlays/printed.ts";
import { startFleet } from "../support/fleet.ts";
import { agent, Driver } from "./driver.ts";
import { openDashboard, RIBBON } from "./real.ts";

const mouse = (button, x, y, end = "M") => `\x1b[<${button};${x};${y}${end}`;

test("colours carry over dropped lines, no other sequence is kept, and a copy has the lines as printed", () => {
  const long = "x".repeat(2500);
  const lines = printedLines(`\x1b[31m\n\x1b]52;c;aGk=\x07red\x1b[2J \x1b[1;44mbold\x1b[0m\n\n\x1b[32m${long}\nend`);
  expect(lines[0].spans()).toEqual([
    { text: "red ", style: { fg: 1 } },
    { text: "bold", style: { fg: 1, bg: 4, bold: true } },
  ]);
  expect(lines.slice(1).map((line) => line.spans().map(({ text, style }) => [text.length, style.fg]))).toEqual(
    [1000, 1000, 500, 3].map((length) => [[length, 2]]),
  );
  expect(textBetween(lines, { line: 0, at: 4 }, { line: 4, at: 2 })).toBe(`bold\n\n${long}\nen`);
});

test("older lines take their colours from a later reading, although the pane has lost some since", () => {
  const history = (from, to, colour) =>
    printedLines(Array.from({ length: to - from }, (_, n) => `${colour}row ${from + n}.`).join("\n"));
  const lines = recoloured(history(0, 100, ""), 60, history(7, 130, "\x1b[31m"));
  expect(lines.map(({ text }) => text)).toEqual(history(0, 100, "").map(({ text }) => text));
  expect([6, 7, 59, 60].map((at) => lines[at].spans()[0].style.fg)).toEqual([undefined, 1, 1, undefined]);
  expect(recoloured(lines, 60, history(500, 600, "\x1b[32m"))).toEqual(lines);
});

test("a long history comes whole with only its end in colour, and the rest gets colour on show", async () => {
  const fleet = startFleet();
  // Each takes two rows, so that the two parts can meet inside a line.
  const script = `seq -f '\x1b[35mrow\x1b[0m %g. ${"x".repeat(150)}' 1500; cat`;
  await fleet.ok(["launch", "sh", "--name", "rows", "--", "-c", script]);
  const read = (params) => fleet.call("radar.screen.history", { agent: "rows", ...params });
  await expect.poll(async () => (await read({})).text).toContain("row 1500.");
  const { text } = await read({});
  for (const colour_lines of [10, 11, 50_000 - 1]) {
    const parted = await read({ colour: true, colour_lines });
    expect(parted.text.replace(/\x1b\[[\d;]*m/g, "")).toBe(text);
    expect(parted.text.split("\n").findIndex((line) => line.includes("\x1b"))).toBe(parted.plain_lines ?? 0);
  }
  const { terminal } = await openDashboard(fleet);
  terminal.press("l");
  await terminal.shows(/frozen.*row 1500\./s);
  terminal.press("g");
  await terminal.shows("row 1. ");
  await expect.poll(() => fleet.tmux("terminal", "capture-pane", "-pe", "-t", terminal.pane)).toContain("\x1b[35mrow");
});

test("keys select lines and the mouse characters", () => {
  const driver = new Driver([agent("a")]);
  const copied = (keys) => driver.type(keys).flatMap(({ type, text }) => (type === "copy" ? text : []));
  const text = Array.from({ length: 100 }, (_, n) => `row ${n} 日本`).join("\n");
  driver.finish(driver.type("l")[0], { text, alternate: false });
  expect(copied("vkkvky")).toEqual(["row 96 日本\nrow 97 日本"]);
  expect(copied("/row 7 \rvjoky")).toEqual(["row 6 日本\nrow 7 日本\nrow 8 日本"]);
  expect(copied("Gvgy")).toEqual([text]);
  const y = driver.screen.split("\n").findIndex((row) => row.startsWith("row 3 ")) + 1;
  expect(copied(mouse(0, 5, y) + mouse(0, 5, y, "m"))).toEqual([]);
  expect(copied(mouse(0, 8, y + 1) + mouse(32, 6, y) + mouse(0, 5, y, "m"))).toEqual(["3 日本\nrow 4 日"]);
  // The first q ends only the selection.
  driver.type("vq");
  expect(driver.screen).toContain("scrollback, frozen");
});

test("attached to a program that takes no mouse, the wheel opens its history in colour and goes back", async () => {
  const fleet = startFleet();
  const script = `for n in $(seq 100); do printf '\\033[35mrow\\033[0m %s.\\n' $n; done; cat`;
  await fleet.ok(["launch", "sh", "--name", "rows", "--", "-c", script]);
  const { terminal } = await openDashboard(fleet);
  terminal.press("o");
  await terminal.shows(RIBBON("rows"));
  terminal.press("-l", mouse(64, 5, 5));
  await terminal.shows(/frozen.*row 75\./s);
  expect(fleet.tmux("terminal", "capture-pane", "-pe", "-t", terminal.pane)).toContain("\x1b[35mrow");
  fleet.tmux("terminal", "set", "-s", "set-clipboard", "on");
  terminal.press("/", "row 50", "Enter", "v", "j", "y");
  await expect.poll(() => fleet.tmux("terminal", "list-buffers", "-F", "#{buffer_sample}")).toBe("row 50.\\nrow 51.");
  terminal.press("G");
  terminal.press("-l", mouse(65, 5, 5));
  await terminal.hides("frozen");
  await expect.poll(() => fleet.tmux("radar", "list-clients", "-F", "#{client_key_table}")).toContain("radar");

  // tmux's own selection, which leaves the pane in no mode.
  const modes = () => fleet.tmux("radar", "list-panes", "-a", "-F", "#{pane_in_mode}");
  terminal.press("-l", mouse(0, 1, 1) + mouse(32, 2, 1));
  await expect.poll(modes).toContain("1");
  terminal.press("-l", mouse(32, 4, 1) + mouse(0, 4, 1, "m"));
  await expect.poll(modes).not.toContain("1");
  await expect.poll(() => fleet.tmux("terminal", "show-buffer")).toBe("row");
  terminal.run("typed");
  await terminal.shows("typed\ntyped");
});

test("on an alternate screen that takes no mouse, the wheel pages, and the page on show can be copied", async () => {
  const fleet = startFleet();
  await fleet.ok(["launch", "sh", "--name", "pager", "--", "-c", `printf '\\033[?1049hone\\n\\ntwo\\n'; cat`]);
  const { terminal } = await openDashboard(fleet);
  fleet.tmux("terminal", "set", "-s", "set-clipboard", "on");
  terminal.press("l");
  await terminal.shows(/keeps its own history.*two/s);
  terminal.press("v", "g", "y");
  await expect.poll(() => fleet.tmux("terminal", "list-buffers", "-F", "#{buffer_sample}")).toBe("one\\n\\ntwo");
  terminal.press("q", "o");
  await terminal.shows(RIBBON("pager"));
  terminal.press("-l", mouse(64, 5, 5));
  await terminal.shows("^[[5~");
});
