import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { planRemoval } from "../../src/features/worktrees/model/removal.ts";
import { conflictPrompt, reviewPrompt } from "../../src/features/worktrees/model/words.ts";
import { patchLines } from "../../src/model/diff.ts";
import { refPart } from "../../src/model/names.ts";
import { refuseText } from "../../src/model/prompt.ts";
import { BoundedOutput } from "../../src/system/shell-command.ts";

const check = (property, numRuns = 100) => fc.assert(property, { seed: 10, numRuns });
const anyText = fc.string({ unit: "binary" });

test("the lines of git's own diff are numbered as in the files, even those that look like its headers", () => {
  const cwd = mkdtempSync(join(tmpdir(), "radar-test-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const lines = fc.array(fc.constantFrom("a", "b", "", "-- x", "++ y", "@@ -9 +9 @@", "diff --git a/z b/z", "\\ z"), {
    maxLength: 30,
    size: "max",
  });
  check(
    fc.property(lines, lines, (before, after) => {
      for (const [name, content] of Object.entries({ before, after }))
        writeFileSync(join(cwd, name), content.join("\n"));
      const { stdout } = spawnSync("git", ["diff", "--no-index", "--no-color", "--no-ext-diff", "before", "after"], {
        cwd,
        encoding: "utf8",
      });
      const parsed = patchLines(stdout, [{ path: "f" }]);
      for (const { type, line, text, path } of parsed.filter((one) => one.line !== null))
        expect([path, text.slice(1)]).toEqual(["f", (type === "removed" ? before : after)[line - 1]]);
      expect(parsed.some(({ line }) => line !== null)).toBe(before.join("\n") !== after.join("\n"));
    }),
    40,
  );
});

test("any name gives a branch that git takes", () => {
  const name = fc
    .array(fc.oneof(anyText, fc.constantFrom(".", "..", ".lock", "-", "@{", "/")))
    .map((parts) => parts.join(""));
  check(
    fc.property(name, (given) => void execFileSync("git", ["check-ref-format", `refs/heads/radar/${refPart(given)}`])),
    60,
  );
});

test("whatever a diff or a path holds, the prompts that quote it can be delivered", () => {
  check(
    fc.property(anyText, anyText, (path, quote) => {
      for (const prompt of [
        reviewPrompt([{ path: `/${path}`, line: 1, quote, text: "x" }]),
        conflictPrompt("main", [path]),
      ])
        expect(refuseText(prompt, false)).toBeNull();
    }),
  );
});

test("unmerged commits are either named as a loss or stay on a branch that is named", () => {
  const commits = fc.constantFrom([], ["abc One"]);
  check(
    fc.property(
      fc.constantFrom("own", "other", null),
      commits,
      commits,
      fc.boolean(),
      fc.boolean(),
      (headBranch, atHead, elsewhere, missing, keep) => {
        const onBranch = headBranch === "own" ? atHead : elsewhere;
        const clean = {
          branch: "own",
          base: "main",
          uncommitted: [],
          untracked: [],
          unpushedSubmodules: [],
          repositories: [],
          hiddenEdits: [],
          unfinished: null,
          stranded: [],
        };
        const { losses, deletesBranch, kept } = planRemoval(
          { ...clean, headBranch, unmergedAtHead: atHead, unmergedOnBranch: onBranch, missing },
          keep,
        );
        const loses = (deletesBranch && onBranch.length > 0) || (headBranch === null && atHead.length > 0);
        expect(losses.length > 0).toBe(loses);
        expect(deletesBranch && (keep || (headBranch !== "own" && onBranch.length > 0))).toBe(false);
        expect(kept.some((note) => note.includes("branch own"))).toBe(!deletesBranch && onBranch.length > 0);
      },
    ),
  );
});

test("bounded output keeps the start and the end, however it arrives", () => {
  check(
    fc.property(fc.array(fc.stringMatching(/^[a-z]{0,30}$/)), (chunks) => {
      const output = new BoundedOutput(40);
      for (const chunk of chunks) output.add(Buffer.from(chunk));
      const all = chunks.join("");
      expect(output.text()).toBe(
        all.length <= 40 ? all : `${all.slice(0, 10)}\n[… ${all.length - 40} bytes left out …]\n${all.slice(-30)}`,
      );
    }),
  );
});
