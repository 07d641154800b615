import fc from "fast-check";
import { expect, test } from "vitest";
import { attribute } from "../../src/agents/attribution.ts";

const T = 100_000;
const FRESH = { sessionId: null, sent: null, activeAt: null, transcript: "" };
const sent = (text: string, at = T) => ({ ...FRESH, sent: { text, at }, activeAt: at });
const typed = (transcript: string) => ({ ...FRESH, activeAt: T, transcript });
const turn = (id: string, prompt: string, answer: string | null = null, promptedBy = T + 50) => ({
  id,
  prompt,
  answer,
  promptedBy,
});

test("a prompt finds its conversation, but none that had it earlier or is another's", () => {
  expect(attribute(sent("fix it"), [], [turn("a", "other"), turn("b", "fix it")])).toBe("b");
  expect(attribute(sent("fix it"), [], [turn("a", "fix it", null, T - 1)])).toBeNull();
  expect(attribute(sent("fix it"), [{ ...FRESH, sessionId: "a" }], [turn("a", "fix it")])).toBeNull();
  expect(attribute(typed("│ fix\n│ it"), [], [turn("a", "other"), turn("b", "fix it")])).toBe("b");
});

test("twins stay unknown until their answers differ", () => {
  const [one, both] = [[turn("a", "fix it")], [turn("a", "fix it", "Done"), turn("b", "fix it", "Done")]];
  expect(attribute(typed("fix it"), [typed("fix it")], one)).toBeNull();
  expect(attribute(typed("fix it Done"), [typed("fix it Done")], both)).toBeNull();
  const apart = [turn("a", "fix it", "Done"), turn("b", "fix it", "Failed")];
  expect(attribute(typed("fix it Failed"), [typed("fix it Done")], apart)).toBe("b");
});

test("an agent that was found at rest has the conversation that its pane shows, and a new one has none", () => {
  const turns = [turn("a", "fix it", "Done"), turn("b", "test it", "Done")];
  expect(attribute({ ...FRESH, transcript: "test it Done" }, [], turns)).toBe("b");
  expect(attribute(FRESH, [], turns)).toBeNull();
});

test("no agent is given another's conversation, whichever of them have been written yet", () => {
  const agent = fc.record({
    prompt: fc.constantFrom("go", "go on", "fix it"),
    answer: fc.constantFrom(null, "Done", "Done twice", "Failed"),
    delay: fc.nat(900),
    byHand: fc.boolean(),
    isWritten: fc.boolean(),
    isKnown: fc.boolean(),
  });
  fc.assert(
    fc.property(fc.array(agent, { minLength: 2, maxLength: 4 }), (agents) => {
      const suspects = agents.map(({ prompt, answer, delay, byHand, isWritten, isKnown }, id) => ({
        ...(byHand ? typed("") : sent(prompt, T + delay)),
        sessionId: isWritten && isKnown ? `${id}` : null,
        transcript: `${prompt}\n${(isWritten && answer) || ""}`,
      }));
      const turns = agents.flatMap(({ prompt, answer, delay, isWritten }, id) =>
        isWritten ? turn(`${id}`, prompt, answer, T + delay + 50) : [],
      );
      for (const [id, own] of suspects.entries())
        expect([null, `${id}`]).toContain(attribute(own, suspects.toSpliced(id, 1), turns));
    }),
    { seed: 1, numRuns: 1500 },
  );
});
