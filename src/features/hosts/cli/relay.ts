// `radar bridge HOST/ID`: what a viewer runs to show an agent of another machine. The viewer's keys end it.
import { setTimeout as sleep } from "node:timers/promises";
import { needTerminal } from "../../../cli/output.ts";
import { findDaemon, reconnect } from "../../../client/connect.ts";
import { codeOf, messageOf, RadarError } from "../../../model/errors.ts";
import { sanitise } from "../../../terminal/text.ts";
import { splitHost } from "../model/names.ts";
import { runRemotely } from "./remote-command.ts";

const RETRY_MS = 500;

export async function runRelay(agent: string): Promise<void> {
  const { host, name: view } = splitHost(agent) ?? {};
  if (!host) throw new RadarError("usage", 'A viewer runs this by itself. Use "radar attach NAME".');
  needTerminal();
  const say = (text: string): boolean => process.stdout.write(`\x1b[H\x1b[2J${sanitise(text)}`);
  say(`Opening it on ${host}…`);
  for (;;) {
    try {
      const { client } = (await findDaemon()) ?? (await reconnect());
      await runRemotely(client, { host, view, input: "terminal" }).finally(() => client.close());
    } catch (error) {
      const why = codeOf(error) === "host_unavailable" ? `${host} is out of touch.` : messageOf(error);
      say(`${why} Keys are dropped until it is back.`);
    }
    // Its end is no reason to leave: the daemon closes the viewer when the agent ends, and until then there is more to show.
    // Keys typed at a dead screen must not arrive later, at some dialog.
    process.stdin.setRawMode(true).resume();
    await sleep(RETRY_MS);
  }
}
