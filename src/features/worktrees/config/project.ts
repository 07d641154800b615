// A repository's own settings.

import { statSync } from "node:fs";
import { join } from "node:path";
import { optional } from "zod/mini";
import { CHECKS } from "../../../config/toml/checks.ts";
import { duration, notAKey, parseStrictly, patterns, text } from "../../../config/toml/strict.ts";
import { wholeTable } from "../../../config/toml/tables.ts";
import type { Check } from "../../../model/checks.ts";
import { RadarError } from "../../../model/errors.ts";
import { hash } from "../../../system/digest.ts";
import { readText } from "../../../system/files.ts";
import { BACKLOG, type BacklogSettings, backlogSettings } from "./backlog.ts";

export const PROJECT_FILE = ".radar.toml";
const SETUP_TIMEOUT_MS = 10 * 60_000;
const TEARDOWN_TIMEOUT_MS = 60_000;

export interface Project {
  file: string;
  copy: string[];
  setup: string | null;
  setupTimeoutMs: number;
  teardown: string | null;
  teardownTimeoutMs: number;
  checks: Check[];
  backlog: BacklogSettings;
  /** Of the file's whole text. It is what the user trusts. */
  digest: string;
}

const WORKTREE = wholeTable(
  {
    copy: patterns,
    setup: optional(text(16_384)),
    setup_timeout: optional(duration),
    teardown: optional(text(16_384)),
    teardown_timeout: optional(duration),
  },
  notAKey,
);
const PROJECT = wholeTable({ worktree: optional(WORKTREE), check: CHECKS, backlog: optional(BACKLOG) }, notAKey);

export function parseProject(source: string, file: string): Project {
  const { worktree, check, backlog } = parseStrictly(PROJECT, source, file, "bad_project_file");
  return {
    file,
    copy: worktree?.copy ?? [],
    setup: worktree?.setup ?? null,
    setupTimeoutMs: worktree?.setup_timeout ?? SETUP_TIMEOUT_MS,
    teardown: worktree?.teardown ?? null,
    teardownTimeoutMs: worktree?.teardown_timeout ?? TEARDOWN_TIMEOUT_MS,
    checks: check,
    backlog: backlogSettings(backlog),
    digest: hash(source.replaceAll("\r\n", "\n")),
  };
}

export function loadProject(root: string): Project | null {
  const file = join(root, PROJECT_FILE);
  const stat = statSync(file, { throwIfNoEntry: false });
  if (!stat) return null;
  // A repository can hold a link to anything, a device without end included.
  if (!stat.isFile() || stat.size > 1 << 20)
    throw new RadarError("bad_project_file", `${file} is not a text file of at most 256 KiB.`);
  return parseProject(readText(file) ?? "", file);
}
