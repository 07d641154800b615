import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // The real agents have their own run: see test/agents/run.sh.
    exclude: ["test/agents/**"],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // Tests mostly wait on other processes, so more workers than cores pays.
    maxWorkers: 4,
    expect: { poll: { timeout: 15_000, interval: 50 } },
  },
});
