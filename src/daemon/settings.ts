import { realpathSync } from "node:fs";
import type { Kind } from "../agents/kind.ts";
import { ruleProblems, screenSpecOf } from "../agents/user-rules.ts";
import { loadConfig } from "../config/load.ts";
import type { Config } from "../config/schema.ts";
import type { ScreenSpec } from "../model/screen/rules.ts";
import { FileWatches } from "../system/watch.ts";
import { log } from "./log.ts";

/** Editors write a file in several steps. */
const RELOAD_DELAY_MS = 100;

/** The settings in force. A file that stops parsing leaves the last good ones. */
export class Settings {
  config: Config;
  problems: string[] = [];
  onChange = (): void => {};
  private readonly path: string;
  private readonly specs = new Map<string, ScreenSpec>();
  private readonly watches = new FileWatches();
  private watching = false;
  private timer: NodeJS.Timeout | undefined;

  constructor(path: string) {
    this.path = path;
    this.config = loadConfig(path).config;
    this.reload();
    this.watch();
  }

  reload(): void {
    const { config, problems, broken } = loadConfig(this.path);
    if (!broken) this.config = config;
    this.problems = [...problems, ...ruleProblems(config.rules)];
    if (this.problems.length > 0) log("settings have problems: run radar doctor", { count: this.problems.length });
    this.specs.clear();
    this.onChange();
  }

  /** Its folder may come into being long after the daemon. */
  ensureWatched(): void {
    if (!this.watching && this.watch()) this.reload();
  }

  screenSpec(kind: Kind): ScreenSpec {
    const spec = this.specs.get(kind.name) ?? screenSpecOf(kind, this.config.rules);
    this.specs.set(kind.name, spec);
    return spec;
  }

  private watch(): boolean {
    const reloadSoon = (): void => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.reload(), RELOAD_DELAY_MS);
    };
    this.watching = this.watches.add(this.path, reloadSoon) !== null;
    try {
      if (this.watching) this.watches.add(realpathSync(this.path), reloadSoon);
    } catch {
      // No file yet, so no link to follow.
    }
    return this.watching;
  }
}
