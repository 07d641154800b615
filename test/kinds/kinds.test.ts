import fc from "fast-check";
import { expect, test } from "vitest";
import { projectFolder } from "../../src/agents/claude/transcript.ts";
import { conversationSignals } from "../../src/agents/codex/feed.ts";
import { chatSignals } from "../../src/agents/gemini/feed.ts";
import { KINDS, kindNamed } from "../../src/agents/kinds.ts";
import { isInteractive, recognise } from "../../src/agents/recognise.ts";
import { parseDrop } from "../../src/daemon/observe/drops.ts";
import { isOwnHook } from "../../src/daemon/observe/locate.ts";

const words = (line) => line.split(" ").map((word) => word.replaceAll("_", " "));

test.each([
  ["claude --resume x", "claude"],
  ["/nix/store/abc/bin/.claude-wrapped", "claude"],
  ["node /usr/lib/node-modules/@anthropic-ai/claude-code/cli.js", "claude"],
  ["/opt/node --max-old-space-size=9 /home/dev/.npm/npx/1/.bin/gemini", "gemini"],
  ["node --require ./setup.js /bin/codex.js", "codex"],
  ["/bin/bash /home/dev/bin/pi", "pi"],
  ["python3.12 -m hermes", "hermes"],
  ["bun run OpenCode.exe", "opencode"],
  ["github-copilot", "copilot"],
  ["vim claude", null],
  ["sh -c claude", null],
  ["node server.js claude", null],
  ["claude -p hello", null],
  ["codex -c a=b exec hello", null],
  ["claude logs 1a2b", null],
  ["claude ultrareview", null],
  ["claude attach 1a2b", "claude"],
  ["codex remote-control start", null],
  ["codex fork --last", "codex"],
  ["gemini extension list", null],
  ["gemini --delete-session 2", null],
  ["opencode plug x", null],
  ["pi --mode rpc", null],
  ["pi --mode text", "pi"],
  ["amp --version", null],
])("%s runs the interactive agent %s", (line, kind) => {
  const found = recognise(words(line));
  expect(found && isInteractive(found) ? found.kind.name : null).toBe(kind);
});

test.each([
  [
    "claude",
    "--model big --verbose fix_it -c --add-dir a b --append-system-prompt be_brief",
    "--model big --verbose --add-dir a b --append-system-prompt be_brief --resume ID",
  ],
  ["claude", "--resume=old --new-flag do_this --notes-file my_notes -- -dashed", "--notes-file my_notes --resume ID"],
  ["claude", "-w --model big --tmux=classic --worktree fix --cloud tidy", "--model big --resume ID"],
  ["codex", "resume old -m big -c a=b --search hello", "resume ID -m big -c a=b --search"],
  ["gemini", "--session-id old -y -i hello -m big", "-y -m big --resume ID"],
  ["opencode", "../app --prompt hello -s old -m a/b", "../app -m a/b --session ID"],
  ["pi", "--continue -e x.ts @file hello --thinking high", "-e x.ts --thinking high --session ID"],
])("%s %s resumes without its prompt", (kind, launched, resumed) => {
  const { resume } = kindNamed(kind);
  expect(resume.args(resume.lasting(words(launched)), "ID")).toEqual(words(resumed));
});

test("a Claude with no conversation to go back to still starts in a worktree", () => {
  expect(kindNamed("claude").resume.lasting(words("-w fix do_this"))).toEqual(["-w", "fix"]);
});

test("a long directory has the folder that Claude Code 2.1.358 made for it", () => {
  const folder = projectFolder(`/tmp/${"long".repeat(55)}é`);
  expect([folder.length, folder.slice(-11)]).toEqual([207, "glon-vn7fr6"]);
  expect(projectFolder("/home/dev/my.app")).toBe("-home-dev-my-app");
});

test("a launch keeps what the user has set for the agent", () => {
  const wire = (kind, args, env = {}) => kindNamed(kind).wire({ args, env, cwd: "/", assets: "/assets" });
  expect(wire("claude", ["--settings=mine.json"]).args).toEqual([
    "--plugin-dir",
    "/assets/claude-plugin",
    "--settings=mine.json",
  ]);
  expect(wire("codex", ["--no-daemon"]).args).toEqual(["-c", expect.stringContaining("f24"), "--no-daemon"]);
  expect(wire("gemini", ["--resume", "latest"]).args).toEqual(["--resume", "latest"]);
  const { env } = wire("opencode", [], { OPENCODE_CONFIG_CONTENT: '{"theme":"x", "plugin":["mine"],}' });
  expect(JSON.parse(env.OPENCODE_CONFIG_CONTENT)).toEqual({
    theme: "x",
    plugin: ["mine", "file:///assets/opencode-plugin.js"],
  });
});

test("a hook counts only if the nearest agent above it is the pane's own", () => {
  const worker = { bootId: "b", pid: 10, startTicks: 5 };
  const agent = { pid: 10, startTicks: 5, argv: ["claude"] };
  const other = (line) => ({ pid: 20, startTicks: 9, argv: words(line) });
  const owns = (...ancestry) => isOwnHook(ancestry, { worker, process: worker });
  expect([owns(agent), owns(other("sh -c hook"), agent)]).toEqual([true, true]);
  expect([
    owns(other("claude -p x"), agent),
    owns(other("node sdk.js"), agent),
    owns({ ...agent, startTicks: 6 }),
  ]).toEqual([false, false, false]);
});

test("no payload, record or spool file makes a decoder throw", () => {
  const events = fc.constantFrom(
    "Stop",
    "StopFailure",
    "PermissionRequest",
    "Notification",
    "AfterAgent",
    "task_complete",
    "item_completed",
    "gemini",
    "user",
  );
  const keys = fc.constantFrom(
    "tool_input",
    "background_tasks",
    "details",
    "content",
    "toolCalls",
    "item",
    "error",
    "session_id",
  );
  const decodes = (type, fields, text) => {
    const payload = { ...fields, hook_event_name: type, type };
    const decoded = [
      ...KINDS.map((kind) => kind.decodeHook?.(payload) ?? []),
      chatSignals(payload),
      conversationSignals("id", { payload }),
    ];
    for (const signal of decoded.flat()) expect(signal.type).toBeTypeOf("string");
    for (const name of ["1.claude.hook", "1-1.signals"])
      expect(parseDrop(name, `${text}\0${text}`, 1)?.at ?? 1).toBe(1);
  };
  fc.assert(fc.property(events, fc.dictionary(keys, fc.jsonValue()), fc.string({ unit: "binary" }), decodes), {
    seed: 3,
    numRuns: 300,
  });
});
