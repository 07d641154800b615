import { expect, test } from "vitest";
import { copilotUsage } from "../../src/agents/copilot/usage.ts";

test("a subagent's request is not taken for one that a fork inherited", () => {
  const requestOf = (more) => {
    const usage = { inputTokens: 10, outputTokens: 2, accounting: { sourceSessionId: "another" }, ...more };
    return copilotUsage.decode({ type: "session.usage_record", id: "1", data: { usage } }).requests[0];
  };
  expect(requestOf({}).maker).toBe("another");
  expect(requestOf({ parentToolCallId: "call" })).toMatchObject({ maker: null, counts: { input: 10, output: 2 } });
});
