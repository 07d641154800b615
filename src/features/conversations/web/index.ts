import { History, NotebookText } from "lucide-preact";
import { joined } from "../../../model/words.ts";
import type { WebFeature } from "../../../web/browser/state/features.ts";
import { lazy } from "../../../web/browser/ui/lazy.tsx";
import { planWords, workWords } from "../model/words.ts";

export const CONVERSATIONS: WebFeature = {
  summary: (agent) => joined(...workWords(agent)),
  facts: ({ title, plan }) => [
    ["title", title],
    ["plan", planWords(plan)],
  ],
  tabs: [
    {
      path: "conversation",
      label: "Conversation",
      View: lazy(async () => (await import("./conversation.tsx")).AgentConversation),
      has: ({ session_id, state }) => session_id !== null || state === "starting",
    },
  ],
  pages: [
    { path: "recap", label: "Recap", Icon: NotebookText, View: lazy(async () => (await import("./recap.tsx")).Recap) },
    {
      path: "history",
      label: "History",
      Icon: History,
      View: lazy(async () => (await import("./history.tsx")).History),
    },
  ],
};
