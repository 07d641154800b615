import { shownState } from "../../../model/state.ts";
import { oneLine, stateSentence } from "../../../model/words.ts";
import type { Agent } from "../../../protocol/views.ts";
import { isMacos } from "../../../system/processes/platform.ts";
import { sanitise } from "../../../terminal/text.ts";

export interface Notice {
  title: string;
  body: string;
}

/** More than this at once, as when a server dies, make one notice. */
const MAX_SEPARATE = 5;
const MAX_PROMPT = 80;

/** What it was asked, and then what it asks, answered or failed with. */
function noticeBody({ state, detail, last_prompt, last_answer, workspace }: Agent): string {
  const outcome = detail ?? (state === "done" ? last_answer : null);
  const lines = [state === "done" && last_prompt && `> ${oneLine(last_prompt, MAX_PROMPT)}`, outcome];
  return lines.flatMap((line) => (line ? sanitise(line) : [])).join("\n") || sanitise(`in ${workspace}`);
}

export function summarise(agents: readonly Agent[]): Notice[] {
  if (agents.length > MAX_SEPARATE) {
    return [
      {
        title: `${agents.length} agents need you`,
        body: agents
          .map((agent) => (shownState(agent) === "failed" ? `${agent.name} (failed)` : agent.name))
          .join(", ")
          .slice(0, 500),
      },
    ];
  }
  return agents.map((agent) => ({
    title: stateSentence(agent.name, agent),
    body: noticeBody(agent),
  }));
}

/** What came to need the user while its machine was out of touch. */
export function catchUpNotice(agents: readonly Agent[]): Notice {
  const body = agents
    .map((agent) => stateSentence(agent.name, { ...agent, reason: agent.reason === "error" ? "error" : null }))
    .join(", ");
  const who = agents.length === 1 ? "1 agent needs" : `${agents.length} agents need`;
  return { title: `Back in touch, and ${who} you`, body: sanitise(body).slice(0, 500) };
}

export function desktopCommand({ title, body }: Notice): string[] {
  if (isMacos()) {
    // The text goes as arguments, so none of it is ever read as script.
    const script = ["on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run"];
    return ["osascript", ...script.flatMap((line) => ["-e", line]), title, body];
  }
  // The body is markup, and notify-send expands backslashes in it.
  const escaped = body
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replaceAll("\\", "\\\\");
  return ["notify-send", "--app-name=Radar", "--", title, escaped];
}
