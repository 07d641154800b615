import { basename } from "node:path";
import type { Feed, ObservedAgent } from "../kind.ts";
import { SearchingFeed } from "../searching-feed.ts";
import { type Message, messageSignals } from "./messages.ts";
import { conversationIn, conversationsSince, type Database } from "./transcript.ts";

export function crushFeed(agent: ObservedAgent): Feed {
  let path: string | undefined;
  // Flags and settings can each move its database, but it holds that open from its start.
  const database = (): Database | null => {
    path ??= agent.openFiles().find((file) => basename(file) === "crush.db");
    return path ? { path, cwd: agent.cwd } : null;
  };
  return new SearchingFeed(agent, {
    find(id) {
      const found = database();
      return found && conversationIn(found, id);
    },
    since(time) {
      const found = database();
      return found ? conversationsSince(found, time) : [];
    },
    signalsOf: (record) => messageSignals(record as Message),
    tickMs: 1000,
  });
}
