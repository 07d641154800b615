// Runs before each file of the fast set. A stand-in for tmux fails any test that runs it, even if the error is caught.
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach } from "vitest";

const ADVICE = "This test ran tmux, and is in the fast set. Move it to a file that imports test/support/fleet.ts.";

const folder = mkdtempSync(join(tmpdir(), "radar-no-tmux-"));
const called = join(folder, "called");
const { PATH } = process.env;
writeFileSync(join(folder, "tmux"), `#!/bin/sh\n: > '${called}'\necho '${ADVICE}' >&2\nexit 1\n`, { mode: 0o755 });
process.env.PATH = `${folder}:${PATH}`;

afterEach(() => {
  if (!existsSync(called)) return;
  rmSync(called);
  throw new Error(ADVICE);
});

afterAll(() => {
  process.env.PATH = PATH;
  rmSync(folder, { recursive: true });
});
