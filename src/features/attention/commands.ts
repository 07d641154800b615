// Commands that say how much of the user's attention an agent gets.

import { AGENT, type Command, type CommandSet, command, integer } from "../../commands/command.ts";
import { plural } from "../../model/words.ts";

const muting = (name: string, summary: string, muted: boolean): Command =>
  command({
    name,
    summary,
    example: "lint-sweep",
    access: "act",
    input: { agent: AGENT },
    async run({ agent }, { daemon }) {
      const json = await daemon.call("radar.attention.mute", { agent, muted });
      return { json, text: `${muted ? "Muted" : "Unmuted"} ${json.agent.name}.` };
    },
  });

const pinning = (name: string, summary: string, pinned: boolean): Command =>
  command({
    name,
    summary,
    example: "fix-login",
    access: "act",
    input: { agent: AGENT },
    async run({ agent }, { daemon }) {
      const json = await daemon.call("radar.attention.pin", { agent, pinned });
      return { json, text: `${pinned ? "Pinned" : "Unpinned"} ${json.agent.name}.` };
    },
  });

const snooze = command({
  name: "agent snooze",
  summary: "Snooze an agent's alert",
  example: "fix-login --minutes 30",
  access: "act",
  input: { agent: AGENT, minutes: integer("N", "how long; by default, until its state or dialog changes") },
  async run({ agent, minutes }, { daemon }) {
    const json = await daemon.call("radar.attention.snooze", { agent, minutes });
    return {
      json,
      text: `Snoozed ${json.agent.name} ${minutes ? `for ${plural(minutes, "minute")}` : "until it changes"}.`,
    };
  },
});

export const ATTENTION: CommandSet = {
  commands: [
    muting("agent mute", "Keep an agent out of notifications, the inbox and the jump keys", true),
    muting("agent unmute", "Turn a muted or snoozed agent's alerts back on", false),
    snooze,
    pinning("agent pin", "Keep an agent at the top of the dashboard", true),
    pinning("agent unpin", "Put a pinned agent back in its workspace", false),
  ],
};
