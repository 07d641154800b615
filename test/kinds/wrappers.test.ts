import { expect, test } from "vitest";
import { recognise } from "../../src/agents/recognise.ts";
import { argumentsThrough, isPlainWrapper } from "../../src/agents/wrappers.ts";

test.each([
  ['#!/bin/sh\r\nset -eu\r\nexport A="x y" # why\r\nexec claude "$@"\r\n', true],
  ['export KEY=$(pass show key | head -1); A=1 \\\n claude --model big "$@"', true],
  ['[ -f .env ] && . ./.env\ncd ~/work\nexec claude "$@"', true],
  ["export A=1\nexec claude", false],
  ['git reset --hard\nexec claude "$@"', false],
  ['export A=1; git clean -fd; claude "$@"', false],
  ['export A=1 && git clean -fd\nclaude "$@"', false],
  ['git pull && claude "$@"', false],
  ['A=1 make clean\nclaude "$@"', false],
  ['cd "$(mktemp -d)"\nclaude "$@"', false],
  ['export PROFILE=$1\nclaude "$@"', false],
  ['claude "$@"\ngit push', false],
])("%j can be run again: %s", (script, plain) => {
  expect(isPlainWrapper(script)).toBe(plain);
});

test.each([
  [
    "/bin/env",
    ["A=1", "claude", "--verbose", "do it"],
    ["--verbose", "do it"],
    { before: ["A=1", "claude"], args: ["--verbose"] },
  ],
  ["/bin/op", ["run", "--", "claude"], [], { before: ["run", "--", "claude"], args: [] }],
  ["/bin/su", ["-c", "claude"], [], undefined],
  ["/bin/sh", ["claude"], [], undefined],
  ["/bin/other", [], [], undefined],
  ["script", ["--model", "x"], ["--verbose", "--model", "x"], { before: [], args: ["--model", "x"] }],
  ["script", [], ["--continue"], undefined],
  ["script", [], ["a prompt of its own"], undefined],
])("%s %j, which ran claude %j, passes on %j", (program, args, seen, through) => {
  const script = program === "script" ? 'claude "$@"' : null;
  expect(argumentsThrough({ program, args }, script, recognise(["claude", ...seen]))).toEqual(through);
});
