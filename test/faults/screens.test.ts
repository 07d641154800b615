import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ControlClient } from "../../src/mux/tmux/control.ts";
import { Requests } from "../../src/mux/tmux/requests.ts";
import { TmuxServer } from "../../src/mux/tmux/server.ts";
import { startFleet, TMUX } from "../support/fleet.ts";

test("screens come through a control client exactly, and neither they, a guard nor keys stay in tmux's memory", async () => {
  const fleet = startFleet();
  const draw = String.raw`seq -s, 1 300; printf '\033[31mred\033[m a\\033b \\\\ c\\n \\\n❯ 日本 é $HOME\tend'; exec sleep 600`;
  const [pid, birth] = fleet
    .tmux("radar", "-f", "/dev/null", "new", "-dPF", "#{pid} #{pid}-#{start_time}", draw)
    .split(" ");
  await expect.poll(() => fleet.tmux("radar", "capture-pane", "-p")).toContain("end");
  fleet.tmux("radar", "set-buffer", "-b", "radar-0123456789ab", "a prompt that a crash left");
  const socket = join(fleet.home, `tmux-${process.getuid()}`, "radar");
  const control = new ControlClient(TMUX, socket, ["attach", "-f", "no-output,ignore-size"], () => {});
  onTestFinished(() => control.close());
  await control.attached;
  const requests = new Requests(control, socket);
  const pane = { serverBirth: birth, id: "%0" };

  for (const flags of [["-p"], ["-pe"], ["-p", "-J", "-S", "-5"]]) {
    const commands = [
      ["capture-pane", ...flags, "-t", "%0"],
      ["display", "-p", "after"],
    ];
    expect(await requests.guarded(pane, commands)).toBe(
      `${fleet.tmux("radar", ...commands[0], ";", ...commands[1])}\n`,
    );
  }
  await expect(requests.guarded(pane, [["kill-server"]], "1")).rejects.toMatchObject({ code: "pane_gone" });
  await expect(
    requests.guarded({ ...pane, id: "%9" }, [
      ["display", "-p", "-t", "%9", "x"],
      ["clear-history", "-t", "%9"],
    ]),
  ).rejects.toMatchObject({ code: "pane_gone" });

  const kilobytes = () => Number(/RssAnon:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]);
  const before = kilobytes();
  for (let look = 0; look < 1000; look++) await requests.guarded(pane, [["capture-pane", "-p", "-t", "%0"]]);
  // A thousand screens are 1,500 KB. tmux 3.2 loses some 360 of its own.
  expect(kilobytes() - before).toBeLessThan(600);
  expect(fleet.tmux("radar", "list-buffers")).toBe("");

  const server = new TmuxServer({ name: "radar", socket, own: false, transport: control });
  const beforeKeys = kilobytes();
  for (let key = 0; key < 2000; key++) await server.sendKeys(pane, ["left"]);
  // By way of `if`, they would leave 900 KB. tmux 3.2 loses some 520 either way.
  expect(kilobytes() - beforeKeys).toBeLessThan(700);
});
