import { defineConfig } from "vitest/config";
import { testFiles } from "./test/support/test-files.js";

const { fast, tmux, alone } = testFiles();
// These mostly wait on other processes, so more workers than cores pays.
const slow = { maxWorkers: 4, sequence: { groupOrder: 2 } };

export default defineConfig({
  test: {
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 15_000, interval: 100 } },
    projects: [
      {
        extends: true,
        test: {
          name: "fast",
          include: fast,
          setupFiles: ["test/support/no-tmux.ts"],
          // Each worker loads src/ once, not once for each file.
          isolate: false,
          pool: "threads",
          maxWorkers: 2,
          sequence: { groupOrder: 1 },
        },
      },
      { extends: true, test: { name: "tmux", include: tmux, isolate: false, ...slow } },
      { extends: true, test: { name: "alone", include: alone, ...slow } },
    ],
  },
});
