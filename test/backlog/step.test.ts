import { expect, test } from "vitest";
import { hasDied } from "../../src/features/backlog/model/step.ts";

test.each([
  ["went down with tmux", { lost: "server" }, true, true],
  ["went down with tmux as it started", { lost: "server" }, false, true],
  ["crashed", { lost: null, code: 1 }, true, true],
  ["failed to start", { lost: null, code: 1 }, false, false],
  ["had its pane closed", { lost: "pane" }, true, false],
  ["quit", { lost: null, code: 0 }, true, false],
])("whether an item's agent that %s is started again", (_, end, wasReady, isRevived) => {
  expect(hasDied({ end, wasReady, stopped: false })).toBe(isRevived);
  expect(hasDied({ end, wasReady, stopped: true })).toBe(false);
});
