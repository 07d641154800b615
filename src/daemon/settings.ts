import { EventEmitter } from "node:events";
import type { Kind } from "../agents/kind.ts";
import { ruleProblems, screenSpecOf } from "../agents/user-rules.ts";
import { loadConfig } from "../config/load.ts";
import type { Config } from "../config/schema.ts";
import { watchFile } from "../config/watch.ts";
import type { ScreenSpec } from "../model/screen/rules.ts";
import { log } from "./log.ts";

/** The settings in force. A file that stops parsing leaves the last good ones. */
export class Settings extends EventEmitter<{ changed: [] }> {
  config: Config;
  problems: string[] = [];
  private broken = false;
  private readonly specs = new Map<string, ScreenSpec>();
  private readonly watch: { ensure(): void };

  constructor(private readonly path: string) {
    super();
    this.config = loadConfig(path).config;
    this.reload();
    this.watch = watchFile(path, () => this.reload());
  }

  reload(): void {
    const { config, problems, broken } = loadConfig(this.path);
    this.broken = broken;
    if (!broken) this.config = config;
    this.problems = [...problems, ...ruleProblems(config.rules)];
    if (this.problems.length > 0) log("settings have problems: run radar doctor", { count: this.problems.length });
    this.specs.clear();
    this.emit("changed");
  }

  /** Its folder may come into being long after the daemon, and a read that failed may succeed with no save. */
  tick(): void {
    this.watch.ensure();
    if (this.broken && !loadConfig(this.path).broken) this.reload();
  }

  screenSpec(kind: Kind): ScreenSpec {
    const spec = this.specs.get(kind.name) ?? screenSpecOf(kind, this.config.rules);
    this.specs.set(kind.name, spec);
    return spec;
  }
}
