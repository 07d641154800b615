// The peek, hops, read-only, scrollback, the palette, the inbox and the prompt box, in a real terminal.
import { expect, test } from "vitest";
import { startFleet } from "../support/fleet.ts";
import { startUserServer } from "../support/user-tmux.ts";
import { block, census, escapeFrom, finishTurn, openDashboard, RIBBON, runRadar, selected, sizeOf } from "./real.ts";

const WIDE = { columns: 130, rows: 40 };
const FITTED = "71x35";
const trio = async (fleet) => [await fleet.launch("api"), await fleet.launch("docs"), await fleet.launch("web")];

test("the peek is live and clears nothing, fits only a settled pane that is alone, and no crash leaves one small", async () => {
  const fleet = startFleet();
  const [api, docs, web] = await trio(fleet);
  await finishTurn(api);
  await fleet.ok(["pane", "split", "web"]);
  const { terminal, pid } = await openDashboard(fleet, WIDE);
  await terminal.shows(/api · done.*PONG/s);
  await expect.poll(() => sizeOf(api)).toBe(FITTED);
  await api.order({ screen: ["\x1b[41mred, and never reset"] });
  await terminal.shows("red, and never reset");
  expect(fleet.tmux("terminal", "capture-pane", "-pe", "-t", terminal.pane)).toMatch(
    /\[41mred, and never reset *\x1b\[(0|49)m/,
  );
  await api.order({ screen: null });
  await api.becomes("done");

  terminal.press("j", "j");
  await terminal.shows(/││ web · idle/);
  await expect.poll(() => sizeOf(api)).toBe("120x40");
  expect([await sizeOf(docs), await sizeOf(web)]).toEqual(["120x40", "60x40"]);
  terminal.press("o");
  await expect.poll(() => sizeOf(web)).toBe("130x39");
  terminal.press("C-b", "h");
  await terminal.shows(RIBBON("docs"));
  await expect.poll(() => sizeOf(web)).toMatch(/^6\dx/);
  expect(await sizeOf(docs)).toBe("130x39");
  terminal.press("C-b", "d");
  await expect.poll(() => sizeOf(docs)).toBe(FITTED);

  process.kill(pid, "SIGKILL");
  await expect.poll(() => sizeOf(docs)).toBe("120x40");
  const again = await openDashboard(fleet, WIDE);
  await expect.poll(() => sizeOf(api)).toBe(FITTED);
  process.kill(again.pid, "SIGSTOP");
  await fleet.killDaemon();
  process.kill(again.pid, "SIGKILL");
  await fleet.startDaemon();
  await expect.poll(() => sizeOf(api)).toBe("120x40");
});

test("hops follow the dashboard's order across servers, under a live ribbon, with overlays that return to the agent", async () => {
  const fleet = startFleet();
  const [api, docs, web] = await trio(fleet);
  fleet.tmux("default", "send-keys", "-t", startUserServer(fleet), "claude", "Enter");
  await expect.poll(() => fleet.agents()).toHaveLength(4);
  await block(web);
  const before = census(fleet);
  const { terminal } = await openDashboard(fleet, WIDE);
  terminal.press("s", "Enter");
  await terminal.shows(/api · idle +1 needs you Ctrl-\]/);
  await finishTurn(docs);
  await terminal.shows("2 need you");
  for (const [keys, name] of [
    ["C-b l", "docs"],
    ["C-\\ l", "claude"],
    ["C-b l", "web"],
    ["C-b h", "claude"],
    ["C-]", "web"],
  ]) {
    terminal.press(...keys.split(" "));
    await terminal.shows(RIBBON(name));
  }
  await docs.becomes("idle");
  terminal.press("C-]");
  await terminal.shows("No other running agent needs you");

  for (const [key, sign] of [
    ["?", "Hop to the next"],
    [":", "a verb and a name"],
    ["[", "scrollback, frozen"],
  ]) {
    terminal.press("C-b", key, "1");
    await terminal.shows(sign);
    await escapeFrom(terminal, sign);
    await terminal.shows(RIBBON("web"));
  }
  terminal.press("C-q", "1");
  await terminal.shows(selected("web"));
  expect([await api.input(), await docs.input(), await web.input()]).toEqual(["", "", ""]);
  await expect.poll(() => census(fleet)).toEqual(before);
});

test("two dashboards hold different agents, and Shift+Enter, a paste and the mouse arrive as they were sent", async () => {
  const fleet = startFleet();
  const [api, web] = [await fleet.launch("api"), await fleet.launch("web")];
  const [one, two] = [(await openDashboard(fleet)).terminal, (await openDashboard(fleet, WIDE)).terminal];
  one.press("Enter");
  two.press("j", "Enter");
  await one.shows(RIBBON("api"));
  await two.shows(RIBBON("web"));
  await api.order({ screen: ["\x1b[>1u\x1b[?1000h\x1b[?1006hlistening"] });
  await one.shows("listening");
  const sent = "\x1b[13;2u\r\x1b[200~[a]\rb\x1b[201~\x1b[<0;5;3M\x1b[<64;5;3M";
  one.press("-l", sent);
  two.press("-l", "other");
  await expect.poll(() => api.input()).toBe(sent);
  await expect.poll(() => web.input()).toBe("other");
});

test("read-only shows its badge, passes nothing, and hops by bare keys, from the command line too", async () => {
  const fleet = startFleet();
  const [api, web] = [await fleet.launch("api"), await fleet.launch("web")];
  const { terminal } = await openDashboard(fleet);
  terminal.press("O");
  await terminal.shows(/👁 read-only .* api · idle/);
  terminal.press("-l", "hello\r\x1b[200~paste\x1b[201~]");
  await terminal.shows(/read-only .* web · idle/);
  await web.order({ prompt: "Say pong" });
  await terminal.shows("PONG");
  terminal.press("Escape", "Escape");
  await terminal.shows(selected("web"));
  terminal.press("q");
  await terminal.shows(/ready\$$/);

  await runRadar(terminal, { args: "attach api --read-only", sign: /read-only .* api/ });
  terminal.press("x", "C-q");
  await terminal.shows(/^ready\$$/);
  await runRadar(terminal, { args: "attach api", sign: RIBBON("api") });
  terminal.press("C-b", "[");
  await terminal.shows("scrollback, frozen");
  terminal.press("q");
  await terminal.shows(RIBBON("api"));
  terminal.press("C-q");
  await terminal.shows(/^ready\$$/);
  expect([await api.input(), await web.input()]).toEqual(["", ""]);
});

test("the harness preset hops on bare brackets and leaves on Esc Esc, and still lets a paste and a lone Esc through", async () => {
  const fleet = startFleet({ config: '[keys]\npreset = "harness"' });
  const [api] = [await fleet.launch("api"), await fleet.launch("web")];
  const { terminal } = await openDashboard(fleet);
  terminal.press("Enter");
  await terminal.shows(/api · idle.*Ctrl-b d back/);
  const paste = "\x1b[200~[[1], [2]]\x1b[201~";
  terminal.press("-l", paste);
  await expect.poll(() => api.input()).toBe(paste);
  terminal.press("Escape");
  await expect.poll(() => api.input()).toBe(`${paste}\x1b`);
  // In tmux 3.2 they are the agent's.
  if (!fleet.tmux("radar", "-V").startsWith("tmux 3.2")) {
    terminal.press("]");
    await terminal.shows(/^ . web · idle/m);
    terminal.press("[");
    await terminal.shows(/^ . api · idle/m);
  }
  terminal.press("Escape", "Escape");
  await terminal.shows(selected("api"));
  expect(await api.input()).toBe(`${paste}\x1b`);
});

test("inside another tmux the ribbon shows keys that get through, and the outer client stays", async () => {
  const fleet = startFleet();
  await fleet.launch("api");
  const terminal = await fleet.openTerminal();
  fleet.tmux("outer", "-f", "/dev/null", "new-session", "-d", "-s", "mine", "/bin/sh");
  terminal.run("tmux -L outer attach");
  await terminal.shows("[mine]");
  await runRadar(terminal);
  terminal.press("Enter");
  await terminal.shows("Ctrl-\\ ? help  Ctrl-q back");
  terminal.press("C-\\", "?");
  await terminal.shows("Ctrl-\\ d");
  await escapeFrom(terminal, "Help");
  await terminal.shows(RIBBON("api"));
  terminal.press("C-q");
  await terminal.shows(selected("api"));
  expect(fleet.tmux("outer", "list-clients", "-F", "#{session_name}")).toBe("mine");
});

test("scrollback searches a pane's history, and pages a program on the alternate screen", async () => {
  const fleet = startFleet();
  fleet.script(
    "noisy",
    "echo 'Bash(make)'; for s in 3s 4s 5s; do echo \"✻ Working ($s)\"; echo; done; seq 3000; exec sleep 600",
  );
  const api = await fleet.launch("api");
  await fleet.ok(["launch", "noisy", "--no-wait"]);
  await expect.poll(() => fleet.agent("noisy").screen()).toContain("3000");
  await api.order({ screen: ["\x1b[?1049hfull screen"] });
  const { terminal } = await openDashboard(fleet);
  await terminal.shows("full screen");
  terminal.press("l");
  await terminal.shows(/keeps its own history.*full screen/s);
  terminal.press("k", "PPage");
  await expect.poll(() => api.input()).toBe("\x1b[5~");
  terminal.press("q", "j", "l", "/", "working", "Enter");
  await terminal.shows(/working 1 of 1\nBash\(make\)\n✻ Working \(5s\)\n1\n/);
});

test("the inbox, the prompt box and the palette work a fleet", async () => {
  const fleet = startFleet();
  const [api, docs, web] = await trio(fleet);
  for (const agent of [api, docs, web]) {
    await block(agent);
    await agent.becomes({ dialog: { id: expect.any(String) } });
  }
  const pushes = await fleet.subscribe();
  fleet.script("editor", 'printf "from the editor\\r\\n" >> "$1"');
  const { terminal } = await openDashboard(fleet, { ...WIDE, before: "EDITOR=editor" });
  terminal.press("i", "too early", "Enter");
  await terminal.shows(/too early.*api: refused/s);
  await escapeFrom(terminal, "refused");
  terminal.press("I");
  await terminal.shows(/Inbox · 3.*wants to run: npm publish.*1 Yes/s);
  terminal.press("1", "M", "z");
  await terminal.shows(/Inbox · 1.*api · done/s);
  await docs.becomes({ state: "blocked", muted: true });
  await web.becomes({ state: "blocked", snoozed: true });
  terminal.press("i", "C-j", "C-g");
  await terminal.shows("from the editor");
  terminal.press("Enter");
  await expect.poll(async () => (await api.prompts()).at(-1)).toBe("too early\nfrom the editor");
  terminal.press("q");

  await fleet.call("radar.agent.answer", { agent: "docs", choice: "1" });
  await docs.becomes("done");
  await fleet.call("radar.agent.answer", { agent: "web", choice: "1" });
  await web.becomes({ state: "done", snoozed: false });
  await expect.poll(pushes.announced).toContain("web done");
  expect(pushes.announced()).not.toContain("docs done");

  terminal.press(":", "rena web", "Enter", "www", "Enter");
  await terminal.shows(/§ www.*Renamed/s);
  terminal.press("C-k", "agent get www", "Enter");
  await terminal.shows(/radar agent get.*session/s);
});
