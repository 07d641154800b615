// The methods of a review. They are loaded when the first is called.
import { randomUUID } from "node:crypto";
import type { Call, HandlersOf } from "../../../../daemon/feature.ts";
import type { Services } from "../../../../daemon/services.ts";
import { patchLines } from "../../../../model/diff.ts";
import { RadarError } from "../../../../model/errors.ts";
import { holdsTerm } from "../../../../model/term.ts";
import { anchorAt, findLine } from "../../model/anchor.ts";
import { type KeptComment, MAX_COMMENTS } from "../../model/review.ts";
import { reviewPrompt } from "../../model/words.ts";
import type { Parts } from "../methods.ts";
import type { Named } from "../names.ts";
import type { Survey } from "../survey.ts";
import { Comparison } from "./comparison.ts";
import type { Reviewed, ReviewRecords, StoredComment } from "./records.ts";

const MAX_QUOTE = 300;

const revisionOf = ({ from, commit }: Survey): string => from.slice(0, 8) + commit.slice(0, 8);

/** Each comment with the place that its line has now. */
async function located(comparison: Comparison, comments: readonly StoredComment[]): Promise<KeptComment[]> {
  const entries = await comparison.entries();
  const renamed = new Map([...entries.values()].map(({ old_path, path }) => [old_path, path]));
  const found: KeptComment[] = [];
  let read = { key: "", lines: [] as string[] };
  const inOrder = comments.toSorted((a, b) => Number(a.path > b.path) - Number(a.path < b.path));
  for (const { anchor, prompt: _prompt, ...comment } of inOrder) {
    const path = entries.has(comment.path) ? comment.path : (renamed.get(comment.path) ?? comment.path);
    const { side = "new" } = comment;
    if (anchor && read.key !== side + path) read = { key: side + path, lines: await comparison.lines(path, side) };
    const line = anchor && findLine(read.lines, anchor);
    found.push({ ...comment, path, ...(line === null ? { outdated: true } : line && { line }) });
  }
  return found.sort((a, b) => Number(a.path > b.path) - Number(a.path < b.path) || (a.line ?? 0) - (b.line ?? 0));
}

export function reviewMethods(
  services: Services,
  { checkouts, names }: Parts,
  records: ReviewRecords,
): HandlersOf<"review"> {
  /** Looks run one at a time and in order, so a comment that came before a send is in it. */
  const compare = <T>(root: string, look: "look" | "lastLook", use: (one: Comparison) => Promise<T>): Promise<T> =>
    checkouts[look](root, (survey) => use(new Comparison(survey, records.get(root), records.objectsOf(root))));

  const change = <T>(call: Call, name: string, act: (named: Named) => Promise<T>): Promise<T> =>
    services.operations.run(call, { name, agentId: null }, async () => act(names.find(name)));

  return {
    "radar.review.get": ({ since = false, ...params }) => {
      const { name, root } = names.find(params.name);
      return compare(root, "look", async (comparison) => {
        const { survey } = comparison;
        const comments = await located(comparison, records.get(root).comments);
        const base = survey.base ?? survey.from.slice(0, 12);
        const about = {
          name,
          root,
          base,
          revision: revisionOf(survey),
          since,
          left_out: survey.withheld.slice(0, 100),
        };
        return { review: { ...about, ...(await comparison.files(since)), comments } };
      });
    },

    "radar.review.file": ({ name, path, since = false }) =>
      compare(names.find(name).root, "lastLook", async (comparison) => ({ file: await comparison.patch(path, since) })),

    "radar.review.search": ({ name, term, since = false }) =>
      compare(names.find(name).root, "lastLook", async (comparison) => {
        const matches: { path: string; count: number }[] = [];
        const cut = await comparison.eachPart(since, [], (path, patch) => {
          const lines = holdsTerm(patch, term) ? patchLines(patch, []) : [];
          const count = lines.filter(({ line, text }) => line !== null && holdsTerm(text.slice(1), term)).length;
          if (count > 0) matches.push({ path, count });
        });
        return { matches, truncated: cut };
      }),

    "radar.review.mark": ({ name, path, version, viewed }) => {
      const { root } = names.find(name);
      return compare(root, "lastLook", async (comparison) => {
        if (viewed && version !== (await comparison.versionOf(path)))
          throw new RadarError("work_changed", `${path} has changed since you read it, so it is not marked as viewed.`);
        const others = (await comparison.reviewed()).filter((one) => one.path !== path);
        const files = [...others, ...(viewed ? await comparison.keep([path], true) : [])];
        records.change(root, () => ({ files }));
        comparison.prune(files);
        return { viewed };
      });
    },

    "radar.review.comment": ({ name, id, text: given, path, line, side, quote }, call) =>
      change(call, name, ({ root }) =>
        compare(root, "lastLook", async (comparison) => {
          const text = given.trim();
          const lines = line === undefined ? [] : await comparison.lines(path, side ?? "new");
          const { comments } = records.get(root);
          const old = comments.find((one) => one.id === id && one.state !== "queued");
          const others = comments.filter((one) => one !== old);
          if (others.length >= MAX_COMMENTS && text)
            throw new RadarError("too_large", `There are ${MAX_COMMENTS} comments already. Send them first.`);
          const quoted = line === undefined ? undefined : (quote ?? lines[line - 1] ?? "");
          const anchor = line === undefined ? undefined : anchorAt(lines, line, quoted ?? "");
          const place = old ?? {
            id: id === undefined || others.some((one) => one.id === id) ? randomUUID() : id,
            path,
            line,
            side,
            quote: quoted?.slice(0, MAX_QUOTE),
            anchor,
          };
          records.change(root, () => ({ comments: text ? [...others, { ...place, text, state: "unsent" }] : others }));
          return { id: text ? place.id : null };
        }),
      ),

    "radar.review.discard": ({ name, ids }, call) =>
      change(call, name, async ({ root }) => {
        const before = records.get(root).comments;
        const comments = before.filter(({ id, state }) => state === "queued" || !ids.includes(id));
        records.change(root, () => ({ comments }));
        return { discarded: before.length - comments.length };
      }),

    "radar.review.send": ({ name, revision, again = false }, call) =>
      change(call, name, async ({ name: shown, root, agent }) => {
        if (!agent)
          throw new RadarError("no_agent", `No agent is left in ${shown}. Launch one there, with --cwd ${root}.`);
        const isDue = ({ state }: KeptComment): boolean => state === "unsent" || (again && state === "unconfirmed");
        const { sent, receipt } = await compare(root, "look", async (comparison) => {
          const found = await located(comparison, records.get(root).comments.filter(isDue));
          const all = found.length > 0 && revision === revisionOf(comparison.survey);
          const unviewed = all ? (await comparison.files(false)).files.filter(({ viewed }) => !viewed) : [];
          const kept = await comparison.keep(
            unviewed.map(({ path }) => path),
            false,
          );
          const entries = await comparison.entries();
          const stays = ({ path, version, viewed }: Reviewed): boolean =>
            !all || (viewed && entries.get(path)?.version === version);
          const files = [...(await comparison.reviewed()).filter(stays), ...kept];

          // Some may have been discarded meanwhile.
          const left = new Set(records.get(root).comments.map(({ id }) => id));
          const due = found.filter(({ id }) => left.has(id));
          if (due.length === 0) throw new RadarError("no_comments", "There is no comment to send.");
          const prompt = `${call.id}.prompt`;
          const queued = (one: StoredComment): StoredComment =>
            due.some(({ id }) => id === one.id) ? { ...one, state: "queued", prompt } : one;
          records.change(root, ({ comments }) => ({ files, comments: comments.map(queued) }));
          comparison.prune(files);
          const params = { agent: agent.id, text: reviewPrompt(due) };
          const as = { id: prompt, principal: call.principal };
          return {
            sent: due.length,
            receipt: records.sending(prompt, services.call("radar.agent.prompt", params, as)),
          };
        });
        return { sent, delivery: (await receipt).delivery };
      }),
  };
}
