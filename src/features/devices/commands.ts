// The web client's server, and its devices.

import { argument, type CommandSet, command, flag, request } from "../../commands/command.ts";
import { WEB_INPUT } from "../../commands/web-input.ts";
import { sanitise } from "../../terminal/text.ts";

const running = (): Promise<typeof import("./run-commands.ts")> => import("./run-commands.ts");

export const DEVICES: CommandSet = {
  commands: [
    command({
      name: "web",
      summary: "Serve the client for phones and browsers, on loopback",
      example: "--url https://desk.example.ts.net",
      access: "act",
      input: { ...WEB_INPUT, noPair: flag("print no pairing code") },
      run: async (input, context) => (await running()).serve(input, context),
    }),
    command({
      name: "web pair",
      summary: "Print a code that pairs one device",
      access: "act",
      input: { readOnly: flag("the device may look, and change nothing") },
      run: async ({ readOnly }, { daemon }) => (await running()).pair(daemon, readOnly),
    }),
    command({
      name: "web devices",
      summary: "List the paired devices",
      access: "read",
      input: {},
      run: async (_input, { daemon }) => (await running()).list(daemon),
    }),
    command({
      name: "web revoke",
      summary: "Cut a device off at once",
      example: "iPhone",
      access: "act",
      input: { device: argument("DEVICE", "its name or id") },
      run: request("radar.device.revoke", ({ device }) => sanitise(`Revoked ${device.name}.`)),
    }),
    command({
      name: "notify test",
      summary: "Send a test notification through every channel",
      access: "act",
      input: {},
      run: async (_input, { daemon }) => (await running()).testChannels(daemon),
    }),
    command({
      name: "notify log",
      summary: "Show why each phone notification was sent or held",
      access: "read",
      input: {},
      run: async (_input, { daemon }) => (await running()).noticeLog(daemon),
    }),
  ],
  groups: { notify: "Notices, here and on a phone" },
};
