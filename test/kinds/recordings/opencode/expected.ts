import { expect } from "vitest";
/** Loads the plugin as OpenCode would, and gives it these calls of its hooks and events of its bus. */
export const hostOf = (asset) => async (load, events) => {
  const handlers = await (await load(asset)).Radar();
  for (const event of events)
    await (event.hook ? handlers[event.hook]?.(event.input, event.output) : handlers.event({ event }));
};

export const host = hostOf("opencode-plugin.js");

const FACTS = ["session ses_d516c08e5ffezyYu55ZMa8faPs", "model mock-1"];
const SUBAGENT = "subagent ses_d516a798fffeE3vMDZEtu49J0H";
const ASKS = [
  "working bash: touch approved",
  "call bash touch approved asked",
  "blocked permission wants to run: touch approved",
  "call ended",
  "working bash: touch approved",
];
const FINISHES = ["working", "answer PONG, the tool call is over.", "idle finished"];

export const extension = {
  approve: [...FACTS, "prompt Create the marker [shell]", ...ASKS, ...FINISHES],
  deny: [...FACTS, "prompt Create it again [shell]", ...ASKS, "idle interrupted"],
  question: [
    ...FACTS,
    "prompt Pick a database [ask]",
    "working question",
    "call question asked",
    "blocked question Which database should we use?",
    "call ended",
    "working question",
    ...FINISHES,
  ],
  error: [...FACTS, "prompt Fail please [err400]", "idle error mock error 400"],
  // The text that was cut off comes after the turn's end.
  esc: [
    ...FACTS,
    "prompt Explain in steps [slow]",
    "idle interrupted Aborted",
    "answer Step 1 of the slow answer.\n\nStep 2 of the slow answer.\n\nStep 3 of the slow answer.\n\nStep 4 ",
  ],
  // The subagent's prompt, answer and end are not the agent's.
  subagent: [
    "session ses_d516a7e61ffe1SIhGU7AMzgVrJ",
    "model mock-1",
    "prompt Delegate this [sub]",
    "working task: Survey",
    `${SUBAGENT} running`,
    "working",
    SUBAGENT,
    ...FINISHES,
  ],
};

const TOOL_IS_OVER = "assistant PONG, the tool call is over.";

export const homes = {
  turns: {
    session: "ses_d3ad895e9ffeX3FDFRgeGTNYAa",
    entries: [
      ...["user Hello one [think]", "assistant PONG"],
      ...[
        "user Look around [multi]",
        "assistant First a look.",
        "tool_call bash: ls",
        "tool_result README.md\n",
        TOOL_IS_OVER,
      ],
      ...[
        "user Plan it [todo]",
        "tool_call todowrite",
        expect.stringMatching(/^tool_result .*Write the fix/s),
        TOOL_IS_OVER,
      ],
      ...[
        "user Delegate [sub]",
        "tool_call task: Survey",
        expect.stringMatching(/^tool_result <task id/),
        TOOL_IS_OVER,
      ],
      ...["user Stream [slow]", expect.stringMatching(/^assistant Step 1 of/), "note Interrupted."],
      "note The conversation was compacted.",
      ...["user After compaction", "assistant PONG", "user After rewind", "assistant PONG", "user Spent [limit]"],
    ],
  },
};
