// Lists and searches the history for clients. Each question goes to an indexer, so the daemon never opens the index.

import { isAbsolute } from "node:path";
import type { Call, Feature } from "../../../daemon/feature.ts";
import type { Services } from "../../../daemon/services.ts";
import { censorWords } from "../../../model/censor.ts";
import { RadarError } from "../../../model/errors.ts";
import { parseSince } from "../../../model/since.ts";
import type { Params } from "../../../protocol/methods.ts";
import { CONVERSATIONS } from "../api.ts";
import type { askIndexer } from "../history/start-indexer.ts";
import { type History, type PastConversation, type Progress, type Question, SEARCH_LIMIT } from "../history/types.ts";

export function createHistory({ fleet, use }: Services): Feature {
  const conversations = use(CONVERSATIONS);
  /** An indexer that has more than a moment's work. */
  let build: { progress: Progress; ended: Promise<unknown> } | null = null;
  /** Why the last build failed, until someone has been told. */
  let failure: unknown = null;
  /** Questions take turns, so that however fast they come there is one process beside the build. */
  let turn: Promise<unknown> = Promise.resolve();

  function annotate(found: PastConversation[]): PastConversation[] {
    // Every harness's secrets, since its earlier conversations have no agent.
    const censors = [...new Set(fleet.all().flatMap(({ id }) => fleet.store.censorOf(id) ?? []))];
    const named = found.map((one) => ({ ...one, agent: conversations.holderOf(one.kind, one.id)?.name ?? null }));
    return censors.reduce((all, censor) => censorWords(all, censor), named);
  }

  /** Null once it proves to be a build, which goes on. */
  function start(ask: typeof askIndexer, question: Question): Promise<History | null> {
    return new Promise((resolve, reject) => {
      const ended: Promise<unknown> = ask(question, (progress) => {
        build = { progress, ended };
        resolve(null);
      })
        .then(resolve, (error) => {
          if (build) failure = error;
          else reject(error);
        })
        .finally(() => (build = null));
    });
  }

  /** Null if there is a build to wait for. */
  async function ask(question: Question, noWait: boolean): Promise<History | null> {
    const { askIndexer } = await import("../history/start-indexer.ts");
    const failed = failure;
    failure = null;
    if (failed) throw failed;
    const whole = build ? null : await start(askIndexer, question);
    if (whole || !noWait || !build) return whole;
    const { progress } = build;
    return { ...(await askIndexer({ ...question, asItIs: true }, () => {})), indexing: progress };
  }

  async function answer(params: Params<"radar.history.list"> & { text?: string }, call: Call): Promise<History> {
    const { host: _here, env, since, no_wait = false, limit = SEARCH_LIMIT, ...rest } = params;
    if (rest.cwd && !isAbsolute(rest.cwd)) throw new RadarError("bad_params", "cwd must be an absolute path.");
    const question = {
      ...rest,
      limit,
      homes: conversations.homes(env),
      since: since ? parseSince(since, Date.now()) : undefined,
    };
    while (!call.connection.closed.aborted) {
      const asked = turn.then(() => (call.connection.closed.aborted ? null : ask(question, no_wait)));
      turn = asked.catch(() => {});
      const history = await asked;
      if (history) return { ...history, conversations: annotate(history.conversations) };
      await build?.ended;
    }
    throw new RadarError("closed", "Whoever asked has gone.");
  }

  return {
    methods: {
      "radar.history.list": answer,
      "radar.history.search": answer,
      "radar.history.homes": () => ({ homes: conversations.homes() }),
      "radar.history.annotate": (params) => ({ conversations: annotate(params.conversations as never) }),
    },
  };
}
