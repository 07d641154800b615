import { createRequire } from "node:module";
import { renderUnicodeCompact } from "uqr";
import type { Daemon } from "../../client/daemon.ts";
import type { CommandResult, Context } from "../../commands/command.ts";
import { listTable, table } from "../../commands/format/agent.ts";
import { codeOf, messageOf, relayedError } from "../../model/errors.ts";
import { checkAddress, type WebOptions } from "../../model/web-address.ts";
import { age } from "../../model/words.ts";
import { distFile } from "../../system/build.ts";
import type { startServer } from "../../web/server/server.ts";
import type { Sent } from "../attention/api.ts";
import { CODE_LIFE_MS } from "./model/codes.ts";

/** White on black whatever the terminal's theme, since a block stands for a light square. */
function qrCode(url: string): string {
  const lines = renderUnicodeCompact(url, { border: 2 }).split("\n");
  return lines.map((line) => (process.stdout.isTTY ? `\x1b[97;40m${line}\x1b[m` : line)).join("\n");
}

export async function pair(daemon: Daemon, readOnly?: boolean): Promise<CommandResult> {
  const json = await daemon.call("radar.device.pair", { read_only: readOnly });
  const { url, code } = json.pairing;
  const access = readOnly ? " read-only" : "";
  // A phone that scanned a loopback address would ask itself.
  const how = url.startsWith("https:")
    ? `${qrCode(url)}\nTo pair a${access} device, scan this or open ${url}`
    : `To pair a${access} browser, open ${url}`;
  const text = `${how}\nThe code ${code} can also be typed. It works once, within ${CODE_LIFE_MS / 60_000} minutes.`;
  return { json, text };
}

export async function list(daemon: Daemon): Promise<CommandResult> {
  const json = await daemon.call("radar.device.list", {});
  const rows = json.devices.map(({ id, name, read_only, push, connected, last_seen_at }) => [
    id,
    name,
    read_only ? "read-only" : "full",
    push ? "on" : "off",
    connected ? "connected" : ago(last_seen_at),
  ]);
  const none = 'No device is paired. "radar web" prints a code.';
  return { json, text: listTable(["ID", "NAME", "ACCESS", "PUSH", "SEEN"], rows, none) };
}

const ago = (time: string): string => `${age(Date.now() - Date.parse(time))} ago`;
const channelName = ({ channel, device }: Sent): string => (device ? `${channel} to ${device}` : channel);

export async function testChannels(daemon: Daemon): Promise<CommandResult> {
  const json = await daemon.call("radar.notify.test", {});
  const text = table(json.channels.map((sent) => [channelName(sent), sent.outcome, sent.message ?? ""]));
  return { json, text, failed: json.channels.some(({ outcome }) => outcome === "failed") };
}

export async function noticeLog(daemon: Daemon): Promise<CommandResult> {
  const json = await daemon.call("radar.notify.log", {});
  const rows = json.notices.map(({ at, title, outcome, why, channels }) => {
    const each = channels.map((sent) => `${channelName(sent)}: ${sent.message ?? sent.outcome}`);
    return [ago(at), title, outcome, [why, ...each].join("; ")];
  });
  const none = json.set_up
    ? "No notices yet."
    : "Nothing goes to a phone. Set notify.ntfy, or turn on notifications in the web client.";
  return { json, text: listTable(["WHEN", "NOTICE", "OUTCOME", "WHY"], rows, none) };
}

export async function serve(input: WebOptions & { noPair?: boolean }, { daemon, emit }: Context): Promise<null> {
  const address = checkAddress(input);
  // It is bundled apart, so its errors are of another class.
  const entry = createRequire(distFile("main.js"))("./web-server.js") as { startServer: typeof startServer };
  const ended = new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve).on("SIGHUP", resolve));
  const { url, port } = await entry.startServer(address).catch((error) => {
    throw relayedError(codeOf(error), messageOf(error));
  });
  const pairing = input.noPair ? undefined : await pair(daemon);
  daemon.close();
  const where = address.url
    ? `Radar is at ${url} until you press Ctrl-C, once that address leads to 127.0.0.1:${port}.`
    : `Radar is at ${url} until you press Ctrl-C, for this machine only. A phone needs a tunnel, named with --url.`;
  await emit({ json: { web: { url, port }, ...pairing?.json }, text: [where, pairing?.text ?? []].flat().join("\n") });
  await ended;
  return null;
}
