// Keeps a follower for each agent, and answers other features' questions about conversations.

import type { Conversation } from "../../../agents/kind.ts";
import { kindNamed } from "../../../agents/kinds.ts";
import type { Feature } from "../../../daemon/feature.ts";
import { logFault, tryToStore } from "../../../daemon/log.ts";
import type { Services } from "../../../daemon/services.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import { Collection } from "../../../store/collection.ts";
import { isMacos } from "../../../system/processes/platform.ts";
import { FileWatches } from "../../../system/watch.ts";
import type { ConversationService, Home } from "../api.ts";
import { homeKey, homesIn } from "../homes.ts";
import { NO_WORK } from "../model/work.ts";
import { type Followed, Follower, type FollowerParts } from "./follower.ts";

/** Other than the usual ones. Past this, the oldest is forgotten. */
const MAX_HOMES = 200;
const UNKNOWN = { title: null, last_prompt: null, last_answer: null, plan: null };

export function followConversations(services: Services): { service: ConversationService; feature: Feature } {
  const { fleet, observer, db } = services;
  const [stored, storedHomes] = [new Collection<Followed>(db, "work"), new Collection<Home>(db, "homes")];
  const seenHomes = new Map(storedHomes.all().map((home) => [homeKey(home), home]));
  const usualHomes = new Set(homesIn([{}]).map(homeKey));
  const followers = new Map<string, Follower>();
  const listeners: ((record: AgentRecord, conversation: Conversation) => void)[] = [];

  const holders = (kind: string, id: string): AgentRecord[] =>
    fleet.all().filter((record) => record.kind === kind && (record.session?.id ?? followers.get(record.id)?.id) === id);

  function keepHome(home: Home): void {
    const key = homeKey(home);
    if (usualHomes.has(key) || seenHomes.has(key)) return;
    storedHomes.put(key, home);
    const [oldest = ""] = seenHomes.set(key, home).keys();
    if (seenHomes.size > MAX_HOMES && seenHomes.delete(oldest)) storedHomes.remove(oldest);
  }

  const parts: FollowerParts = {
    services,
    files: new FileWatches(isMacos()),
    isHeldByAnother: (record, id) => holders(record.kind, id).some((other) => other !== record && other.run),
    onStored(followed) {
      tryToStore(() => {
        if (fleet.byId(followed.agent)) stored.put(followed.agent, followed);
        if (followed.home) keepHome(followed.home);
      });
    },
    onChange(record, conversation) {
      try {
        for (const listener of listeners) listener(record, conversation);
      } catch (error) {
        logFault("a conversation could not be followed", error);
      }
    },
  };

  function followerOf(record: AgentRecord, known?: Followed): Follower {
    const follower =
      followers.get(record.id) ??
      new Follower(record, known ?? { agent: record.id, id: null, home: null, work: NO_WORK }, parts);
    if (fleet.byId(record.id)) followers.set(record.id, follower);
    return follower;
  }

  const isFollowed = (record: AgentRecord): boolean => followers.has(record.id) || !!kindNamed(record.kind).transcripts;
  for (const known of stored.all()) {
    const record = fleet.byId(known.agent);
    if (record) followerOf(record, known);
    else stored.remove(known.agent);
  }
  fleet.follow(
    (record) => void (isFollowed(record) && followerOf(record).update()),
    ({ id }) => {
      followers.get(id)?.close();
      if (followers.delete(id)) stored.remove(id);
    },
  );
  observer.on("heard", (record, heard) => {
    if (heard.signal.type === "prompt" || heard.signal.type === "answer") followerOf(record).update();
    followers.get(record.id)?.hear(heard);
  });

  const service: ConversationService = {
    of: (record) => followerOf(record).current(),
    earlierOf(record, since) {
      const follower = followerOf(record);
      return follower.earlier.flatMap(({ id, leftAt }) => {
        const conversation = leftAt >= since && kindNamed(record.kind).transcripts?.find(id, follower.home().env);
        return conversation ? { conversation, leftAt } : [];
      });
    },
    homeOf: (record) => followerOf(record).home(),
    holderOf: (kind, id) => holders(kind, id).sort((a, b) => (b.end?.at ?? 2 ** 53) - (a.end?.at ?? 2 ** 53))[0],
    homes: (caller) => homesIn(caller ? [caller, process.env] : [process.env], [...seenHomes.values()]),
    find(id, caller) {
      let failure: unknown;
      for (const home of service.homes(caller)) {
        try {
          const conversation = kindNamed(home.kind).transcripts?.find(id, home.env);
          if (conversation) return { ...home, conversation };
        } catch (error) {
          failure = error;
        }
      }
      if (failure) throw failure;
      return null;
    },
    onChange: (listener) => void listeners.push(listener),
  };

  /** One at a time, so that a large fleet holds up no client. */
  function catchUp([record, ...others]: readonly AgentRecord[]): void {
    if (!record) return;
    if (fleet.byId(record.id)) followerOf(record).update();
    stopCatchingUp = services.clock.after(0, () => catchUp(others));
  }
  let stopCatchingUp = (): void => {};

  const feature: Feature = {
    row: ({ id }) => followers.get(id)?.row() ?? UNKNOWN,
    start: () =>
      catchUp(fleet.all().filter((record) => isFollowed(record) && (record.run || !followers.has(record.id)))),
    close() {
      stopCatchingUp();
      for (const follower of followers.values()) follower.close();
    },
  };
  return { service, feature };
}
