import { expect, test } from "vitest";
import { buildGrammar } from "../../src/cli/grammar.ts";
import { isForPeople, paletteChoices } from "../../src/dashboard/overlays/palette.ts";
import { parseCommandLine } from "../../src/entries/cli.ts";
import { COMMANDS, SETS } from "../../src/entries/commands.ts";
import { agent, ago, blocked, Driver, ENTER, ESCAPE, TAB, UP } from "./driver.ts";

function withPalette(agents = [agent("a"), agent("reduit-agent")]) {
  const driver = new Driver(agents);
  driver.finish(driver.type(":")[0], COMMANDS);
  return driver;
}

test("the palette offers every verb of the command line", () => {
  const offered = paletteChoices(withPalette().state).map(({ label }) => label);
  const path = (parser) => (parser.parent?.parent ? `${parser.parent.name()} ` : "") + parser.name();
  const verbs = [...buildGrammar(SETS).commands]
    .filter(([, command]) => isForPeople(command))
    .map(([parser]) => path(parser));
  expect(verbs.length).toBeGreaterThan(50);
  expect(verbs.filter((verb) => !offered.includes(verb))).toEqual([]);
});

test("whatever a palette form is given, the command line reads it back", () => {
  for (const command of COMMANDS.filter(
    (one) => isForPeople(one) && one.name !== "launch" && Object.keys(one.input).length > 0,
  )) {
    const driver = withPalette([]);
    const choice = paletteChoices(driver.state).find(({ label }) => label === command.name);
    if (!choice.more) continue;
    driver.send({ type: "apply", change: choice.more });
    const wanted = {};
    for (const { key, choices } of driver.state.overlays[0].data.fields) {
      const { form, choices: words } = command.input[key];
      const text = form === "integer" ? "7" : (words?.[0] ?? "-x");
      // It stands in place of a name.
      if (command.access === "destroy" && /^(stale|ended)$/.test(key)) {
        driver.type(TAB);
        continue;
      }
      driver.type((choices ? " " : text) + TAB);
      wanted[key] = { flag: true, integer: 7, rest: [text], repeated: [text] }[form] ?? text;
    }
    const [{ args }] = driver.type(ENTER + (command.access === "destroy" ? TAB + ENTER : ""));
    expect(parseCommandLine(args), command.name).toMatchObject({ command: { name: command.name }, input: wanted });
  }
});

test('"rest redu" offers restart reduit-agent, and confirms it', () => {
  const driver = withPalette();
  driver.type("rest redu");
  expect(driver.screen).toContain("▌ restart reduit-agent");
  expect(driver.type(ENTER)).toEqual([]);
  expect(driver.asks(TAB + ENTER)).toEqual([["radar.agent.restart", { agent: "reduit-agent" }]]);
});

test("the palette asks for what is missing", () => {
  const driver = withPalette();
  expect(driver.type(`rename redu${ENTER}${ENTER}`)).toEqual([]);
  expect(driver.screen).toContain("Give NEW");
  expect(driver.type(`b${ENTER}`)).toMatchObject([{ args: ["agent", "rename", "--yes", "--", "reduit-agent", "b"] }]);
});

test("ten blocked agents take ten keystrokes, oldest first, each naming its dialog", () => {
  const agents = Array.from({ length: 10 }, (_, n) =>
    blocked(`a${n}`, { since: ago(n), dialog: { id: `d${n}`, choices: ["Yes"] } }),
  );
  const driver = new Driver([agent("done", { state: "done", since: ago(999) }), ...agents]);
  expect(driver.asks(`I${"1".repeat(11)}`)).toEqual(
    agents.toReversed().map(({ id, dialog }) => ["radar.agent.answer", { agent: id, choice: "1", dialog: dialog.id }]),
  );
  expect(driver.screen).toContain("done shows no choices");
});

test("the item on show stays while others arrive, and a key meant for a dialog that has changed is refused", () => {
  const driver = new Driver([blocked("b")]);
  driver.type("I");
  driver.change([blocked("a", { since: ago(9999) })]);
  expect(driver.screen).toContain("may b?");
  for (const change of [blocked("b", { dialog: { id: "2", choices: ["Delete"] } }), agent("b")]) {
    driver.now += 5000;
    driver.change([change]);
    expect(driver.type("1")).toEqual([]);
    expect(driver.screen).toContain("just changed");
  }
  driver.now += 1000;
  const [answer] = driver.type("2");
  expect([answer.params, driver.screen]).toEqual([
    { agent: "a", choice: "2", dialog: "1" },
    expect.stringContaining("Nothing needs you"),
  ]);
  driver.fail(answer, "a now shows another dialog");
  expect(driver.screen).toMatch(/may a\?.*a now shows another dialog/s);
});

test("the inbox answers in words, prompts, dismisses, snoozes and mutes, and brings up the next", () => {
  const driver = new Driver([
    blocked("a"),
    blocked("b"),
    blocked("c"),
    ...["d", "e"].map((name) => agent(name, { state: "done" })),
  ]);
  expect(driver.asks(`Iiblue${ENTER}zMinext${ENTER}m`)).toEqual([
    ["radar.agent.answer", { agent: "a", text: "blue", dialog: "1" }],
    ["radar.attention.snooze", { agent: "b", minutes: 15 }],
    ["radar.attention.mute", { agent: "c", muted: true }],
    ["radar.agent.prompt", { agent: "d", text: "next" }],
    ["radar.agent.dismiss", { agent: "e" }],
  ]);
});

test("the prompt box takes lines and pastes whole, keeps refused text, and recalls what was sent", () => {
  const driver = new Driver([agent("a")]);
  const text = "one\ntwo\n\tthree\nfour";
  const [first] = driver.type(`ione\ntwo\x1b\r\x1b[200~\tthree\r\nfour\x1b[201~${ENTER}`);
  expect(first.params.text).toBe(text);
  driver.finish(first, { delivery: { status: "refused", message: "It is blocked." } });
  expect(driver.screen).toMatch(/three.*a: refused\. It is blocked\./s);
  driver.type(ESCAPE);
  const [second] = driver.type(`i${ENTER}`);
  driver.finish(second, { delivery: { id: "q", status: "queued" } });
  driver.answer("radar.op.list", { operations: [{ id: "q", requested_at: ago(3), delivery: { status: "queued" } }] });
  expect(driver.screen).toMatch(/a: queued.*queue 1 · 3s · one two/s);
  expect(driver.asks("\x18")).toEqual([["radar.op.cancel", { id: "q" }]]);
  expect(driver.type(UP + ENTER)[0].params.text).toBe(text);
});

test("scrollback is frozen, collapses chatter, and searches both ways", () => {
  const driver = new Driver([agent("a")]);
  const lines = [
    "Bash(make)",
    "✻ Working (3s)",
    "",
    "✽ Working (4s)",
    ...Array.from({ length: 500 }, (_, n) => `ok ${n} - case${n % 200 === 7 ? " Needle" : ""}`),
  ];
  driver.finish(driver.type("l")[0], { text: lines.join("\n"), alternate: false });
  expect(driver.screen).toMatch(/line 502 of 502.*ok 499/s);
  driver.type("g");
  expect(driver.screen).toContain("Bash(make)\n✽ Working (4s)\nok 0 - case\nok 1 - case");
  const found = (keys) => [driver.type(keys), /ok (\d+) - case Needle/.exec(driver.screen)[1]][1];
  expect([`G/needle${ENTER}`, "n", "n", "n", "N"].map(found)).toEqual(["407", "207", "7", "407", "7"]);
  expect(driver.type("q")).toEqual([]);
  expect(driver.screen).toContain("Fleet");
});

test("on the alternate screen, scrollback says so and passes only the paging keys on, unless read-only", () => {
  for (const [opening, sent] of [
    ["l", [["radar.screen.page", { agent: "a", direction: "up" }]]],
    ["O\x1b[5~", []],
  ]) {
    const driver = new Driver([agent("a")]);
    driver.finish(driver.type(opening)[0], { text: "", alternate: true });
    expect(driver.screen).toContain("keeps its own history");
    expect(driver.asks("jk\x1b[5~")).toEqual(sent);
  }
});

test("help shows the whole keymap in force, from every mode", () => {
  for (const opening of ["", TAB, "I", "O", "l"]) {
    const driver = new Driver([agent("a")], { config: '[keys.tree]\nstop = "F5"' }).resize(78, 600);
    driver.type(`${opening}?`);
    const { screen } = driver;
    expect(screen).toMatch(/F5 +Stop/);
    expect(
      Object.values(driver.state.keymap)
        .flat()
        .filter(
          ({ keys, help }) =>
            keys.length > 0 && !screen.includes(help.replace(/^Choose answer \d/, "Choose that answer")),
        ),
    ).toEqual([]);
  }
});
