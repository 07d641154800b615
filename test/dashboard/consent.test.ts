import { expect, test } from "vitest";
import { agent, Driver, ENTER } from "./driver.ts";

function inbox(dialog, keys = "") {
  const asking = agent("a", {
    state: "blocked",
    reason: "permission",
    detail: "wants to run: …",
    dialog: { id: "1", text: "Which?", cut: false, choices: ["Yes", "No"], ...dialog },
  });
  const driver = new Driver([asking]);
  return { driver, asked: driver.asks(`I${keys}`) };
}

test("the inbox shows each line of a request on a row of its own, and marks a row that only continues", () => {
  const { screen } = inbox({ text: `echo harmless\ntouch SECOND_LINE\necho ${"x".repeat(90)}` }).driver;
  expect(screen).toMatch(/│ echo harmless +│\n *│ touch SECOND_LINE +│\n *│ echo x+ │\n *│ ↪ x+ +│\n *│ 1 Yes/);
  expect(screen).not.toContain("cut");
});

test("a request that does not fit says so above its choices, and can be read to its end", () => {
  const { driver } = inbox({ text: Array.from({ length: 60 }, (_, index) => `line ${index + 1}`).join("\n") });
  expect(driver.screen).toMatch(/cut: \d+ more lines, v shows all.*1 Yes.*2 No/s);
  driver.type("vG");
  expect(driver.screen).toContain("line 60");
  expect(inbox({ cut: true }).driver.screen).toContain("cut: the agent does not show all");
});

test("a digit answers with the choice that bears it, in a list that has scrolled", () => {
  const scrolled = { choices: ["Always", "No"], numbers: [2, 3] };
  const { driver, asked } = inbox(scrolled, "1");
  expect([asked, driver.screen]).toEqual([[], expect.stringMatching(/2 Always.*3 No/s)]);
  expect(inbox(scrolled, "3").asked).toEqual([["radar.agent.answer", { agent: "a", choice: "3", dialog: "1" }]]);
});

test("several answers are ticked first, and then sent together", () => {
  const several = { choices: ["API", "Web", "Docs"], multiple: true };
  const { driver, asked } = inbox(several, "s1232");
  expect([asked, driver.screen]).toEqual([[], expect.stringMatching(/\[x\] API.*\[ \] Web.*\[x\] Docs/s)]);
  expect(driver.asks("s")).toEqual([["radar.agent.answer", { agent: "a", choice: "1,3", dialog: "1" }]]);
  expect(inbox(several, `2iCLI${ENTER}`).asked).toEqual([
    ["radar.agent.answer", { agent: "a", choice: "2", text: "CLI", dialog: "1" }],
  ]);
});
