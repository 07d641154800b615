import { describe, expect, test } from "vitest";
import { parseCommandLine } from "../../src/entries/cli.ts";
import { COMMANDS } from "../../src/entries/commands.ts";

const parse = (line) => parseCommandLine(typeof line === "string" ? line.split(" ") : line);

test("every command has help that names each of its inputs, and is listed by its group", () => {
  for (const { name, aliases = [], summary, input } of COMMANDS) {
    for (const spelling of [name, ...aliases]) {
      const { help } = parse(`${spelling} --help`);
      expect(help).toContain(`Usage: radar ${spelling}`);
      for (const text of [summary, "--json", ...Object.values(input).map((one) => one.summary)])
        expect(help.replace(/\s+/g, " ")).toContain(text);
      expect(parse(`help ${spelling}`)).toEqual({ help });
      const words = spelling.split(" ");
      const listed = words.length > 1 && name.startsWith(`${words[0]} `) ? name.split(" ") : words;
      expect(parse([...words.slice(0, -1), "-h"]).help).toMatch(new RegExp(`^  ${listed.at(-1)} `, "m"));
    }
  }
});

test("every command takes --json, wherever it stands", () => {
  for (const command of COMMANDS) {
    const required = Object.values(command.input).filter((one) => one.required);
    const words = [...command.name.split(" "), ...required.map(() => "x")];
    const plain = parse(words);
    expect(plain).toMatchObject({ command, json: false });
    for (let at = 0; at <= words.length; at++)
      expect(parse(words.toSpliced(at, 0, "--json"))).toEqual({ ...plain, json: true });
  }
});

describe("dashes", () => {
  test.each([
    [["launch", "pi", "--", "--json", "-x", "--help"], { kind: "pi", args: ["--json", "-x", "--help"] }],
    [["launch", "pi", "--", "--", "a"], { args: ["--", "a"] }],
    [["launch", "pi", "- item", "--", "-h", "--"], { args: ["- item", "-h", "--"] }],
    [["launch", "pi", "--prompt", "-x", "--no-wait"], { prompt: "-x", noWait: true, args: [] }],
    [["launch", "pi", "--prompt", "--json"], { prompt: "--json" }],
    [["launch", "pi", "--prompt", "--", "--", "-x"], { prompt: "--", args: ["-x"] }],
    [["launch", "launch", "--name", "launch"], { kind: "launch", name: "launch" }],
    [["agent", "prompt", "a", "- item", "--wait"], { agent: "a", text: "- item", wait: true }],
    [["agent", "prompt", "a", "--not a flag"], { text: "--not a flag" }],
    [["agent", "prompt", "a", "-h is broken"], { text: "-h is broken" }],
    [["agent", "prompt", "a", "---\ntitle: x\n---"], { text: "---\ntitle: x\n---" }],
    [["agent", "prompt", "a", "--level=3 is ignored"], { text: "--level=3 is ignored" }],
    [["agent", "prompt", "a", "--", "--wait"], { text: "--wait" }],
    [["agent", "prompt", "a", "--file", "-"], { file: "-" }],
    [["agent", "wait", "a", "--until", "IDLE", "--until=done", "--timeout=0"], { until: ["idle", "done"], timeout: 0 }],
  ])("%j", (argv, input) => {
    expect(parse(argv)).toMatchObject({ input, json: false });
  });
});

test.each([
  ["lst", 'Did you mean "ls"?'],
  ["agent promt a", 'Did you mean "prompt"?'],
  ["prompt a hello", 'Did you mean "radar agent prompt"?'],
  ["agent attach a", 'Did you mean "radar attach"?'],
  ["help lanch", 'Did you mean "launch"?'],
  ["--verison", 'Did you mean "--version"?'],
  ["ls --jsn", 'Did you mean "--json"?'],
  ["launch pi --thinking high", "put -- before it"],
  ["agent", "Give a command: list, get,"],
  ["--version ls", "--version goes with no other arguments."],
  ["agent get", `Give NAME: an agent's name or id. See "radar agent get --help".`],
  ["agent prompt a two words", "Put text that has spaces in quotes."],
  ["agent wait a --timeout 5s", "Give a whole number."],
  ["agent wait a --until finished", "Give one of: starting, working,"],
])("radar %s is bad usage, with a way out", (line, advice) => {
  expect(() => parse(line)).toThrow(
    expect.objectContaining({ code: "usage", message: expect.stringContaining(advice) }),
  );
});
