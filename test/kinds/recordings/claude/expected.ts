const SESSION = "session b66e05cb-4e99-493a-af24-472678d618a7";
const MODEL = "model claude-opus-5-6";
const ANSWER = "answer PONG, the tool call is over.";

export const hooks = {
  approve: [
    SESSION,
    "prompt Create the marker [shell]",
    MODEL,
    "working Bash: touch approved",
    "call Bash touch approved asked",
    "blocked permission wants to run: touch approved",
    "call ended",
    "working",
    ANSWER,
    "idle finished",
  ],
  question: [
    SESSION,
    "prompt Pick a database [ask]",
    MODEL,
    "working AskUserQuestion",
    "call AskUserQuestion asked",
    "blocked question Which database should we use?",
    "call ended",
    "working",
    ANSWER,
    "idle finished",
  ],
  error: [SESSION, "prompt Fail please [err400]", MODEL, "idle error API Error: 400 mock error 400"],
  // The subagent outlives the turn, and its end starts another, which is no prompt.
  subagent: [
    "session 520c7a4a-959c-4bd5-b5bb-769033ce7e4b",
    "prompt Delegate this [sub]",
    MODEL,
    "working Agent: Survey",
    "subagent a6278a6329468d668 running",
    "call ended",
    "working",
    ANSWER,
    "idle finished a6278a6329468d668",
    "subagent a6278a6329468d668",
    "working",
    ANSWER,
    "idle finished",
  ],
  exit: ["quit"],
};

const ID = "a94ccd33-d970-4919-8339-342a625a4907";
const agent = { pid: 10637, startedAt: 1798613880991, cwd: "/home/dev/project" };
const ERROR =
  "API Error: 400 mock error 400\n\nIf other sessions work and this one keeps failing, start a new session (/clear).";
const TOOL_ENDS = ["tool_result (Bash completed with no output)", "assistant PONG, the tool call is over."];

export const homes = {
  busy: { agent, signals: [`session ${ID}`, "working"] },
  permission: { agent, signals: [`session ${ID}`, "working", "blocked permission permission prompt"] },
  question: { agent, signals: [`session ${ID}`, "working", "blocked question input needed"] },
  // The status file is from before the first prompt.
  turns: {
    agent,
    session: ID,
    signals: [
      `session ${ID}`,
      "idle",
      "working",
      "recorded Look around [multi]",
      MODEL,
      "answer First a look.",
      "call Bash ls",
      "call ended",
      ANSWER,
      "idle finished",
      "working",
      "recorded Create the marker [shell]",
      "call Bash touch approved",
      "call ended",
      ANSWER,
      "idle finished",
      "working",
      "recorded Fail please [err400]",
      `idle error ${ERROR}`,
    ],
    entries: [
      "user Look around [multi]",
      "assistant First a look.",
      "tool_call Bash: ls",
      ...TOOL_ENDS,
      "user Create the marker [shell]",
      "tool_call Bash: touch approved",
      ...TOOL_ENDS,
      "user Fail please [err400]",
      `error ${ERROR}`,
    ],
  },
};
