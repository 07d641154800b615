import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { ControlClient } from "../../src/mux/tmux/control.ts";
import { TmuxServer } from "../../src/mux/tmux/server.ts";
import { literal, parseRecords, recordFormat, script } from "../../src/mux/tmux/syntax.ts";
import { runOnce } from "../../src/mux/tmux/transport.ts";
import { startFleet, TMUX } from "../support/fleet.ts";
import { texts } from "./texts.ts";

test("any text reaches a real tmux as it is: by control client, nested, by arguments, and through a format", async () => {
  const socket = join(startFleet().home, "socket");
  const control = new ControlClient(TMUX, socket, ["-f", "/dev/null", "new-session", "--", "sleep", "600"], () => {});
  onTestFinished(() => control.run([["kill-server"]]).catch(() => {}));
  await control.attached;
  const survives = async (text) => {
    const set = (name) => ["set", "-g", "--", name, text];
    await control.run([
      set("@control"),
      ["if", "-F", "1", script([set("@nested")])],
      ["set", "-gF", "--", "@format", literal(text)],
    ]);
    await runOnce(TMUX, socket, [set("@argv")]);
    const [{ fields }] = parseRecords(
      await control.run([["display", "-p", recordFormat("all", ["@control", "@nested", "@format", "@argv"])]]),
    );
    expect(fields).toEqual([text, text, text, text]);
  };
  await fc.assert(fc.asyncProperty(texts, survives), { seed: 4, numRuns: 150 });
});

test("closing a workspace's last two tabs at once does not crash the server", async () => {
  const { home } = startFleet();
  const socket = join(home, "socket");
  const sleep = ["sleep", "600"];
  const control = new ControlClient(TMUX, socket, ["-f", "/dev/null", "new-session", "--", ...sleep], () => {});
  onTestFinished(() => control.run([["kill-server"]]).catch(() => {}));
  await control.attached;
  const transport = { reach: async () => true, run: (commands) => control.run(commands) };
  const server = new TmuxServer({ name: "test", socket, own: true, transport, scratch: () => home });
  for (let round = 0; round < 5; round++) {
    const first = await server.openTab({ name: "work", directory: home }, null, sleep);
    const [{ id }] = (await server.inventory()).panes.get(first.id).workspaces;
    const second = await server.openTab({ id }, null, sleep);
    // Paused, it finds whatever has been sent in one batch.
    const { pid } = await server.inventory();
    process.kill(pid, "SIGSTOP");
    const closed = Promise.all([server.closePanes([first]), server.closePanes([second])]);
    await new Promise(setImmediate);
    process.kill(pid, "SIGCONT");
    await closed;
    expect((await server.inventory()).panes.size).toBe(1);
  }
});
