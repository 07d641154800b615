import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/agents/*.test.ts"],
    setupFiles: ["test/agents/skips.ts"],
    reporters: ["verbose"],
    testTimeout: 240_000,
    hookTimeout: 60_000,
    maxWorkers: 2,
    expect: { poll: { timeout: 40_000, interval: 50 } },
  },
});
