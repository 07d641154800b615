/** Loads the extension as Pi would, and gives it these events. */
export const hostOf = (asset) => async (load, events) => {
  const handlers = [];
  (await load(asset)).default({ on: (type, handle) => handlers.push({ type, handle }) });
  const context = {
    hasUI: true,
    model: { id: "mock-1" },
    modelRegistry: { hasConfiguredAuth: () => true },
    sessionManager: { getSessionId: () => "one" },
  };
  for (const event of [{ type: "session_start" }, ...events, { type: "session_shutdown" }])
    for (const { type, handle } of handlers) if (type === event.type) handle(event, context);
};

export const host = hostOf("pi-extension.js");

const STARTS = ["session one", "model mock-1", "idle"];
const FINISHES = ["working", "answer PONG, the tool call is over.", "idle finished"];

export const extension = {
  approve: [
    ...STARTS,
    "prompt Create the marker [shell]",
    "working",
    "working bash: touch approved",
    "call bash touch approved asked",
    "blocked permission Allow bash? bash: touch approved",
    "call ended",
    "working bash: touch approved",
    ...FINISHES,
  ],
  question: [
    ...STARTS,
    "prompt Pick a database [ask]",
    "working",
    "working question",
    "call question asked",
    "blocked question Which database should we use?",
    "call ended",
    "working question",
    ...FINISHES,
  ],
  error: [...STARTS, "prompt Fail please [err400]", "working", "idle error mock error 400"],
  esc: [
    ...STARTS,
    "prompt Explain in steps [slow]",
    "working",
    "answer Step 1 of the slow answer.\n\nStep 2 of the slow answer.\n\nStep 3 of ",
    "idle interrupted",
  ],
};

export const homes = {
  turns: {
    session: "01a2c524-5b5e-75eb-ab38-83695af01b15",
    entries: [
      "user Look around [multi]",
      "assistant First a look.",
      "tool_call bash: ls",
      "tool_result README.md\n",
      "assistant PONG, the tool call is over.",
    ],
  },
};
