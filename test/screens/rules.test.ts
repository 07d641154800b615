import { describe, expect, test } from "vitest";
import { kindNamed } from "../../src/agents/kinds.ts";
import { OTHER_SCREENS } from "../../src/agents/others/screens.ts";
import { ruleProblems, screenSpecOf } from "../../src/agents/user-rules.ts";
import { readScreen } from "../../src/model/screen/read.ts";
import { EMPTY_SPEC, type ScreenSpec, withOverrides } from "../../src/model/screen/rules.ts";
import { parseSavedScreen } from "../../src/model/screen/saved.ts";
import { screenFromCapture } from "../../src/model/screen/styled.ts";
import { recording, SPECS } from "./recorded.ts";

const RULE = "─".repeat(40);

function read(spec: ScreenSpec, ...lines: string[]) {
  return readScreen(spec, { title: "", lines });
}

function claude(above: string[], footer: string[] = ["  ? for shortcuts"], draft = "") {
  return read(SPECS.claude, ...above, RULE, `❯ ${draft}`, RULE, ...footer);
}

describe("screens that no recording shows", () => {
  test("a spinner is enough above a tall status line without a hint", () => {
    const statusLine = Array.from({ length: 9 }, (_, at) => `  context ${at}%`);
    expect(claude(["✶ Spinning… (6s · ↓ 10 tokens)", ""], statusLine).activity).toBe("working");
  });

  test("Qwen Code's grey suggestion is no draft, and the same words typed are one", () => {
    const [accent, grey, plain] = ["\x1b[38;5;183m", "\x1b[38;5;103m", "\x1b[39m"];
    const draftIn = (colour: string) => {
      const box = [RULE, `${accent}> \x1b[4m${plain}r\x1b[0m${colour}un the tests`, RULE];
      const footer = [`  ${accent}➜ project · mock-1`, `  ${grey}⏸ Ask permissions (shift + tab to cycle)`];
      return readScreen(SPECS.qwen, screenFromCapture("", [...box, ...footer].join("\n"))).draft;
    };
    expect([grey, plain, accent].map(draftIn)).toEqual(["", "run the tests", "run the tests"]);
  });

  test("an interruption further up says nothing about the last turn", () => {
    const earlier = ["∷ Interrupted · What should Claude do instead?", "", "❯ again", "", "● PONG"];
    expect(claude(earlier)).toMatchObject({ activity: "idle", ending: null });
  });

  test("a short reply under a draft is only weakly idle", () => {
    expect(claude(["● PONG", ""], ["  ⏸ manual mode on"], "next")).toMatchObject({ activity: "idle", weak: true });
  });

  test.each([
    "You've hit your limit · resets 3pm (UTC)",
    "Claude usage limit reached. Your limit will reset at 3pm (Europe/Paris).",
    "5-hour limit reached ∙ resets 3pm",
    "You're out of extra usage · resets Jan 2, 9am (UTC)",
  ])("%s blocks until the next prompt", (notice) => {
    for (const lead of ["  ⎿  ", "∷ ", "● ", ""]) {
      const rows = ["❯ go", `${lead}${notice}`, ""];
      const limited = { activity: "blocked", reason: "usage-limit", detail: notice, draft: "", dialog: null };
      expect(claude(rows)).toMatchObject(limited);
      expect(claude([...rows, "✻ Baked for 2s", ""])).toMatchObject(limited);
      expect(claude([...rows, "❯ again", "● PONG"]).activity).toBe("idle");
    }
  });

  test("a reply that quotes a limit is no limit", () => {
    expect(claude(["● It prints:", "", "  You've hit your limit · resets 3pm (UTC)", ""]).activity).toBe("idle");
  });

  test("the limit's own dialog carries the notice", () => {
    const notice = "You've hit your limit · resets 3pm (UTC)";
    const dialog = [
      RULE,
      " What do you want to do?",
      " ❯ 1. Stop and wait for limit to reset",
      "   2. Upgrade your plan",
    ];
    expect(read(SPECS.claude, `  ⎿  ${notice}`, ...dialog)).toMatchObject({ reason: "usage-limit", detail: notice });
  });

  test("another program's output under a leftover box is not idle", () => {
    expect(claude([], ["  ? for shortcuts", "Segmentation fault"]).activity).toBeNull();
  });

  test.each(Object.entries(SPECS))("a blank %s screen says nothing", (_, spec) => {
    expect(readScreen(spec, { title: "◇  Ready", lines: ["", ""] }).activity).toBeNull();
  });
});

describe("overrides", () => {
  const { spec, screen } = recording("claude/blocked--permission-shell");

  test("a new rule goes first, and looks at the whole screen", () => {
    const mine = withOverrides(spec, [
      { id: "mine", state: "blocked", reason: "question", match: /touch (\w+)/, detail: "file $1" },
    ]);
    expect(readScreen(mine, screen)).toMatchObject({ rule: "mine", reason: "question", detail: "file approved" });
  });

  test("a known rule changes in place, or gives way to the next", () => {
    const reworded = withOverrides(spec, [{ id: "permission-shell", detail: "run $1?", match: undefined }]);
    expect(readScreen(reworded, screen).detail).toBe("run touch approved?");
    const disabled = withOverrides(spec, [{ id: "permission-shell", enabled: false }]);
    expect(readScreen(disabled, screen)).toMatchObject({ activity: "blocked", rule: "permission-shell-plain" });
    expect(readScreen(spec, screen).rule).toBe("permission-shell");
  });

  test("an unknown program has only the user's rules", () => {
    const mine = withOverrides(EMPTY_SPEC, [
      { id: "incomplete", state: "idle" },
      { id: "ready", state: "idle", region: "bottom", match: /^>$/m, unless: /busy/ },
    ]);
    expect(read(EMPTY_SPEC, ">").activity).toBeNull();
    expect(read(mine, ">").rule).toBe("ready");
    expect(read(mine, "busy", ">").activity).toBeNull();
  });

  test.each(Object.entries({ ...SPECS, ...OTHER_SCREENS }))("the rule ids of %s are unique", (_, { rules }) => {
    expect(new Set(rules.map(({ id }) => id)).size).toBe(rules.length);
  });
});

describe("agents without a layout", () => {
  test.each([
    ["amp", "Run this command?", "blocked"],
    ["cursor", "⬢ Generating", "working"],
    ["maki", "⠙ [BUILD]", "working"],
    ["maki", "[BUILD]", null],
    ["droid", `esc to stop\n${"text\n".repeat(12)}`, null],
  ])("%s showing %j is %s", (kind, text, activity) => {
    expect(read(OTHER_SCREENS[kind] ?? EMPTY_SPEC, ...text.split("\n")).activity).toBe(activity);
  });

  test("none is idle by Radar's own rules, and a user can turn such a rule on", () => {
    for (const { rules } of Object.values(OTHER_SCREENS)) expect(rules.map(({ state }) => state)).not.toContain("idle");
    const mine = [{ kind: "maki", id: "idle", enabled: true }];
    const spec = screenSpecOf(kindNamed("maki"), mine);
    expect(ruleProblems(mine)).toEqual([]);
    expect(["[BUILD]", "⠙ [BUILD]"].map((row) => read(spec, row).activity)).toEqual(["idle", "working"]);
    expect(read(withOverrides(OTHER_SCREENS.maki, [{ id: "idle", enabled: false }]), "[BUILD]").activity).toBeNull();
  });

  test.each([
    ["agy", "Requesting permission for: rm x\nDo you want to proceed?\n> 1. Yes\n  2. No"],
    ["amp", "╭──────╮\n│ Run this command? │\n│ > Yes │\n│   No │\n╰──────╯"],
    ["cursor", "Run this command?\n → Run (y) (enter)\n   Skip (esc or n)"],
    ["droid", "────\n> Yes, allow\n  No, cancel\n────\nEnter to select, Esc to cancel"],
    ["kiro", "shell requires approval\n❯ Yes, single permission\n  No"],
  ])("a dialog of %s counts only with no input box beneath it", (kind, dialog) => {
    const activityOf = (text) => read(OTHER_SCREENS[kind], ...text.split("\n")).activity;
    const boxes = [">", "────\n❯\n────\n  ? for help", "╭────╮\n│ > Ask anything │\n╰────╯\n  model"];
    for (const box of boxes) {
      expect(activityOf(`${dialog}\n\n${box}`), box).not.toBe("blocked");
      expect(activityOf(`${box}\n${dialog}`), box).toBe("blocked");
    }
  });
});

describe("captures", () => {
  test("a saved screen reads the same from any editor", () => {
    const expected = { title: "café", lines: ["", " é"] };
    expect(parseSavedScreen("title: café\n\n é")).toEqual(expected);
    expect(parseSavedScreen("\ufefftitle: café  \r\n\r\n é \r\n\r\n".normalize("NFD"))).toEqual(expected);
    expect(parseSavedScreen("no title")).toEqual({ title: "", lines: ["no title"] });
  });

  test("faint text carries across rows, and colours and links are not mistaken for it", () => {
    const capture =
      "a\x1b[2mb\nc\x1b[22md\x1b[38;2;2;2;2me\x1b[48;5;2mf\x1b]8;;http://x\x1b\\g\x1b]8;;\x1b\\\x1b[1;2mh\x1b[mi\n";
    expect(screenFromCapture("t", capture)).toMatchObject({
      title: "t",
      lines: ["ab", "cdefghi"],
      solidLines: ["a", " defg i"],
    });
  });

  test.each([
    ["\x1b[2mrun the tests\x1b[0m", ""],
    ["\x1b[7mr\x1b[0;2mun the tests\x1b[0m", ""],
    ["/\x1b[2mmodel\x1b[0m", "/"],
    ['Try "this"', 'Try "this"'],
  ])("the input %j holds the draft %j", (input, draft) => {
    const screen = screenFromCapture("", [`\x1b[2m${RULE}\x1b[0m`, `❯\u00a0${input}`, RULE, "  footer"].join("\n"));
    expect(readScreen(SPECS.claude, screen).draft).toBe(draft);
  });
});

test("the selected button of a row is read from its colour", () => {
  const row = (lit) =>
    ["Allow once", "Allow always", "Reject"]
      .map((label) => (label === lit ? `\x1b[48;5;215m ${label} \x1b[48;5;234m` : ` ${label} `))
      .join(" ");
  for (const lit of ["Allow once", "Reject"]) {
    const screen = screenFromCapture("", `\x1b[48;5;234m  ┃  △ Permission required\n  ┃\n  ┃  ${row(lit)}\n  ┃\n`);
    const { across, choices } = readScreen(SPECS.opencode, screen).dialog;
    expect([across, choices.filter(({ selected }) => selected).map(({ label }) => label)]).toEqual([true, [lit]]);
  }
});
