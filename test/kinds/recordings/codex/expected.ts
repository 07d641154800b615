import { expect } from "vitest";

const FACTS = ["session 01a2ae93-d892-7d41-b0c6-e7872537cc94", "model mock-1"];
const FINISHES = ["answer PONG, the tool call is over.", "idle finished"];

export const hooks = {
  approve: [
    ...FACTS,
    "prompt Create the marker [shell]",
    "working Bash: touch approved",
    "call Bash touch approved asked",
    "blocked permission wants to run: touch approved",
    "call ended",
    "working",
    ...FINISHES,
  ],
  esc: [...FACTS, "prompt Explain in steps [slow]", "idle interrupted"],
  // The subagent's prompt is not the user's.
  subagent: [
    "session 01a2ae95-57b3-7c81-9097-6c8fa3cacff5",
    "model mock-1",
    "prompt Delegate this [sub]",
    "working spawn_agent",
    "call ended",
    "working",
    "subagent 01a2ae95-6c83-7241-8bf4-2a9c7cf0823a running",
    ...FINISHES,
    "subagent 01a2ae95-6c83-7241-8bf4-2a9c7cf0823a",
  ],
};

const ID = "01a2c520-555e-7972-8061-9302d18facd4";
const SUBAGENT = "01a2c520-f5e2-7300-949c-39d70551f41d";
const agent = { args: ["--no-daemon"], cwd: "/home/user/project" };

export const homes = {
  turns: {
    agent,
    session: ID,
    signals: [
      `session ${ID}`,
      "working",
      "model mock-1",
      "prompt Look around [multi]",
      "call exec_command ls",
      "working exec_command: ls",
      "call ended",
      ...FINISHES,
      "working",
      "prompt Delegate [sub]",
      "call spawn_agent",
      "working spawn_agent",
      `subagent ${SUBAGENT} running`,
      "call ended",
      ...FINISHES,
      "working",
      "prompt Stream [slow]",
      "idle interrupted",
      // From the subagent's own file, which is read second.
      `subagent ${SUBAGENT} running`,
    ],
    entries: [
      "user Look around [multi]",
      "assistant First a look.",
      "tool_call exec_command: ls",
      "tool_result README.md\n",
      "assistant PONG, the tool call is over.",
      "user Delegate [sub]",
      "tool_call spawn_agent",
      `tool_result {"agent_id":"${SUBAGENT}","nickname":"Schrodinger"}`,
      "assistant PONG, the tool call is over.",
      "user Stream [slow]",
      "note Interrupted.",
    ],
  },
  "usage-limit": {
    agent,
    signals: [
      "session 01a2c523-403f-76e2-8469-018ce9dc13d0",
      "working",
      "model mock-1",
      "prompt Spent [limit]",
      expect.stringMatching(/^idle error You’ve hit your usage limit\. .* try again at 6:05 AM\. limited$/),
    ],
  },
  // The first file goes on with "To be rewound".
  rewound: {
    session: ID,
    entries: ["user After compaction [quota 55]", "assistant PONG", "user After rewind", "assistant PONG"],
  },
};
