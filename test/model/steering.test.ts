import { expect, test } from "vitest";
import { obstacle } from "../../src/model/gate.ts";
import { newObservation } from "../../src/model/observation/observation.ts";

function gate(activity: string, prompt: { steer: boolean }) {
  const record = { name: "a", kind: "some", state: activity, observation: newObservation(0, null) };
  return obstacle({ record, reading: { activity, draft: "" }, takesPrompts: true, steers: false }, prompt);
}

test("a kind with no safe way into a turn refuses steering by name, and queues any other prompt", () => {
  expect(gate("working", { steer: true })).toMatchObject({
    reason: "cannot-steer",
    passing: false,
    message: expect.stringContaining("some cannot be steered"),
  });
  expect(gate("working", { steer: false })).toMatchObject({ reason: "working", passing: true });
  expect(gate("idle", { steer: true })).toBeNull();
});
