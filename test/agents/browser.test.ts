import { describe } from "vitest";
import { browserTest } from "../browser/browser.ts";
import { fromPairingToMerge } from "../browser/journey.ts";
import { makeRepository } from "../worktrees/repo.ts";
import { KINDS, startRig } from "./rig.ts";

describe.each(KINDS)("%s", (kind) => {
  browserTest(
    "a new phone pairs, launches, is pushed a request, approves, reads, reviews and merges",
    async () => {
      const rig = await startRig();
      await fromPairingToMerge(rig, makeRepository(rig), {
        kind,
        task: "Mark it [shell]",
        file: "approved",
        answer: "the tool call is over",
      });
    },
    240_000,
  );
});
