import { argument, command, option } from "../../../commands/command.ts";
import { plural } from "../../../model/words.ts";
import { sanitise, sanitiseLines } from "../../../terminal/text.ts";
import { commentPlace } from "../model/ci.ts";
import type { PullComment } from "../model/pull-request.ts";

const commentText = (comment: PullComment): string =>
  `${comment.id}  ${sanitise(commentPlace(comment))}${comment.sent ? "  (sent)" : ""}\n${sanitiseLines(comment.text).replace(/^/gm, "  | ")}`;

export const comments = command({
  name: "landing comments",
  summary: "Read the comments on a landing's pull request, or send some to its agent",
  example: "fix-login --send 3fa9c1d2",
  access: "act",
  input: {
    worktree: argument("NAME", "a worktree or an item that is landing with --pr"),
    send: option("IDS", "send these comments, separated by commas"),
  },
  async run({ worktree: name, send }, { daemon }) {
    const ids = [...new Set(send?.split(/[\s,]+/).filter(Boolean))];
    const { landing } = await (send === undefined
      ? daemon.call("radar.landing.get", { name })
      : daemon.call("radar.land.send_comments", { name, ids }));
    const all = landing.pull_request?.comments ?? [];
    const json = { comments: all };
    if (send !== undefined)
      return { json, text: sanitise(`${plural(ids.length, "comment")} will go to the agent of ${landing.name}.`) };
    const none = `${landing.name} has ${landing.pull_request?.url ? "no comments" : "no pull request"}.`;
    return { json, text: all.map(commentText).join("\n\n") || sanitise(none) };
  },
});
