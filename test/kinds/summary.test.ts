import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { vendorMark, withoutVendor } from "../../src/agents/marks.ts";
import * as summary from "../../src/agents/summary.ts";
import { ROOT } from "../support/fleet.ts";

test("the summary survives being bundled as JSON", () => {
  expect(JSON.parse(JSON.stringify({ ...summary }))).toStrictEqual({ ...summary });
});

test.each(["bare-list.js", "mcp.js", "assets/pi-fleet.js"])(
  "%s names the kinds, and holds none of their code",
  (name) => {
    const bundle = readFileSync(join(ROOT, "dist", name), "utf8");
    expect([bundle.includes('"opencode"'), bundle.includes("identityVariables")]).toEqual([true, false]);
  },
);

test("a vendor is marked by its own sign, its initial or its logo, and taken off a title", () => {
  expect(["pi", "aider", "gpt", "muse", "vim"].map((name) => vendorMark(name, false))).toEqual([
    "π",
    "A",
    "G",
    null,
    null,
  ]);
  expect(["claude", "qodercli", "aider"].map((name) => vendorMark(name, true))).toEqual(["\ue1a0", "\ue1b6", "A"]);
  const titles = ["✳ Fix it", "OC | Fix it", "Claude Code: Fix it", "droid - Fix it"];
  expect(new Set(titles.map(withoutVendor))).toEqual(new Set(["Fix it"]));
  expect(withoutVendor("gemini rocks")).toBe("gemini rocks");
});
