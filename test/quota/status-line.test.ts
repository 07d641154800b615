// Radar's status line for Claude, run by a real shell as Claude runs it.
import { execFileSync, spawnSync } from "node:child_process";
import {
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { claude } from "../../src/agents/claude/index.ts";
import { withoutStatusLine, withStatusLine } from "../../src/setup/status-line-settings.ts";
import { shellQuote } from "../../src/system/programs.ts";

const input = (ms = 5, percent = 42) =>
  `${JSON.stringify({
    session_id: "s-1",
    session_name: "$(touch pwned) `id` \\ 'é' %s",
    cost: { total_duration_ms: ms, total_api_duration_ms: 1 },
    rate_limits: { five_hour: { used_percentage: percent } },
  })}\n`;
const line = (command) => JSON.stringify({ statusLine: { type: "command", command } });

function installation() {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "radar-line it's ")));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const write = (path, text) => {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), text);
  };
  const assets = join(home, "agent-radar/assets");
  const files = claude.assets(assets);
  write("agent-radar/assets/claude-status-line.sh", files["claude-status-line.sh"]);
  for (const folder of ["agent-radar/status", "project"]) mkdirSync(join(home, folder));
  const launched = JSON.parse(files["claude-settings.json"]).statusLine.command;
  const run = ({ command = launched, text = input(), project = "project", shell = "/bin/sh" } = {}) => {
    const cwd = join(home, project);
    const env = { PATH: process.env.PATH, HOME: home, CLAUDE_PROJECT_DIR: cwd };
    const { stdout, stderr, status } = spawnSync(shell, ["-c", command], { input: text, cwd, env, encoding: "utf8" });
    return { stdout, stderr, status };
  };
  return { home, assets, write, run, kept: join(home, "agent-radar/status/s-1.claude") };
}

test.each(["/bin/sh", "bash"])(
  "the user's command has the same input, output and status, with or without Radar (%s)",
  (shell) => {
    const { home, write, run } = installation();
    expect(run({ shell })).toEqual({ stdout: "", stderr: "", status: 0 });
    const own = 'cat; echo "$# $PWD $radar_input$root$file"; exit 3 # comment';
    write(".claude/settings.json", line(own));
    const alone = run({ command: own, shell });
    expect(alone.stdout).toContain(input());
    expect(run({ shell })).toEqual(alone);
    rmSync(join(home, "agent-radar/status"), { recursive: true });
    expect(run({ shell })).toEqual(alone);
    rmSync(join(home, "agent-radar"), { recursive: true });
    expect(run({ shell })).toEqual(alone);
  },
);

test("the file is written only when more than the session's age has changed", () => {
  const { home, run, kept } = installation();
  run();
  expect(readFileSync(kept, "utf8")).toBe(`${home}/.claude\n${input(0)}${process.pid}\n`);
  utimesSync(kept, 1, 1);
  run({ text: input(9000.5) });
  expect(statSync(kept).mtimeMs).toBe(1000);
  run({ text: input(9001, 43) });
  expect(readFileSync(kept, "utf8")).toContain(input(0, 43));
});

test("the files count in Claude's order, and one that is not strict JSON does not", () => {
  const { home, write, run } = installation();
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@b", ...args], { cwd: join(home, "project") });
  git("init", "-q");
  git("commit", "-q", "--allow-empty", "-m", "first");
  git("worktree", "add", "-q", "../tree");
  mkdirSync(join(home, "project/sub"));
  const shown = () => ["project", "project/sub", "tree"].map((project) => run({ project }).stdout.trim()).join();
  write(".claude/settings.json", `\uFEFF${line("echo user")}`);
  expect(shown()).toBe("user,user,user");
  write("project/.claude/settings.json", line("echo project"));
  write("project/sub/.claude/settings.local.json", line("echo sub"));
  expect(shown()).toBe("project,sub,user");
  write("project/.claude/settings.local.json", line("echo local"));
  expect(shown()).toBe("local,local,local");
  const bad = line("echo bad");
  for (const text of [
    `// c\n${bad}`,
    bad.replace(/}$/, ",}"),
    bad.slice(0, -1),
    `{"a":${bad}}`,
    `[${bad}]`,
    bad + bad,
  ]) {
    write("project/.claude/settings.local.json", text);
    expect(run().stdout, text).toBe("project\n");
  }
});

test("any command is found in any JSON", () => {
  const { write, run } = installation();
  const words = fc.string({ unit: "binary" }).map((text) => text.replaceAll("\0", ""));
  fc.assert(
    fc.property(words, fc.jsonValue(), fc.nat(2), fc.boolean(), (text, other, indent, escaped) => {
      const statusLine = { more: other, command: `printf %s ${shellQuote(`${text}"\\\n`)}`, type: "command" };
      const json = JSON.stringify({ other, statusLine, last: { statusLine: { command: "echo no" } } }, null, indent);
      const ascii = json.replace(
        /[\u0080-\uffff]/g,
        (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
      );
      write(".claude/settings.json", escaped ? ascii : json);
      expect(run().stdout).toBe(`${text}"\\\n`);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test("an install keeps the user's command in place, and an uninstall leaves what they have made of it since", () => {
  const { assets, run } = installation();
  const setting = claude.integration.statusLine;
  const own = '{ "statusLine": { "type": "command", "command": "cat", "padding": 2 } }';
  const installed = withStatusLine(own, setting, assets);
  expect(withStatusLine(installed, setting, assets)).toBe(installed);
  expect(run({ command: JSON.parse(installed).statusLine.command }).stdout).toBe(input());
  expect(withoutStatusLine(installed.replace("; cat", "; date"), setting)).toBe(own.replace("cat", "date"));
  expect(JSON.parse(withoutStatusLine(withStatusLine('{"a":1}', setting, assets), setting))).toEqual({ a: 1 });
  expect(withStatusLine('{"statusLine":7}', setting, assets)).toBe('{"statusLine":7}');
});

test("a launch adds no status line where it would change what Claude reads", () => {
  const { home, assets, write, run } = installation();
  const wired = (...args) => claude.wire({ args, env: { HOME: home }, cwd: home, assets }).args;
  expect(wired("--setting-sources", "user")[1]).toMatch(/claude-hooks\.json$/);
  write("rules.json", JSON.stringify({ permissions: { deny: ["Read(/secret)"] } }));
  expect(wired("--settings", "rules.json").slice(2)).toEqual(["--settings", "rules.json"]);
  write("line.json", line("echo flag"));
  for (const args of [["--settings", "line.json"], [`--settings=${line("echo flag")}`]]) {
    const { command } = JSON.parse(
      wired(...args)
        .at(-1)
        .replace("--settings=", ""),
    ).statusLine;
    expect(command).toContain("claude-status-line.sh");
    expect(run({ command }).stdout).toBe("flag\n");
  }
});
