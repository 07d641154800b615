// From a harness's keys to a directory, an environment and a command line. Its files are read anew each time.
import { homedir } from "node:os";
import { resolve } from "node:path";
import type { Kind } from "../../../agents/kind.ts";
import { encodeLaunch, inheritable, type Variables } from "../../../daemon/lifecycle/launch-plan.ts";
import { Lanes } from "../../../daemon/operations/lanes.ts";
import { messageOf, RadarError } from "../../../model/errors.ts";
import { withoutTilde } from "../../../model/words.ts";
import { isDirectory } from "../../../system/files.ts";
import { loginEnvironment } from "../../../system/login-shell.ts";
import { findProgram } from "../../../system/programs.ts";
import { readPlain } from "../config/file.ts";
import type { Entry } from "../model/entries.ts";
import { type EnvFile, readEnvFile } from "../model/env-file.ts";
import type { Declared } from "../model/fields.ts";
import { argumentsFor, kindOf, unrunnable } from "./arguments.ts";

export interface Command {
  kind: Kind;
  cwd: string;
  program: string;
  args: string[];
  env: Variables;
  /** The part of `env` that `env_file` gave. */
  fromFile: Variables;
  oddLines: number[];
}

/** A prompt is one argument. */
const MAX_PROMPT_BYTES = 127 << 10;
const SHELLS_AT_ONCE = 3;
/** Spares a start of many harnesses, or a run of crashes, a login shell each. */
const LOGIN_KEPT_MS = 30_000;

/** Its message starts with the key at fault. */
const refusal = (message: string): RadarError => new RadarError("bad_harness", message);

export class Planner {
  private readonly logins = new Map<string, { at: number; env: Promise<Variables> }>();
  private readonly shells = new Lanes();
  private shellsRun = 0;

  /** Relative paths start from `folder`. */
  constructor(private readonly folder: string) {}

  /** The next plan asks the login shell again. */
  forgetLogins(): void {
    this.logins.clear();
  }

  workdirOf({ workdir = "~" }: Declared): string {
    return this.place(workdir);
  }

  envFileOf({ env_file }: Declared): EnvFile {
    return readEnvFile(env_file === undefined ? "" : this.read("env_file", env_file));
  }

  /** What is wrong with it, as far as that can be told at once. */
  faultOf(entry: Entry): string | null {
    try {
      this.gather(entry);
      return null;
    } catch (error) {
      return messageOf(error);
    }
  }

  /** Why it could not start now. It runs a login shell at most once, and only to find a program. */
  async problemOf(entry: Entry): Promise<string | null> {
    try {
      const { kind, cwd, fromFile } = this.gather(entry);
      if (!this.find(kind, fromFile.PATH ?? process.env.PATH, cwd)) await this.plan(entry, Number.POSITIVE_INFINITY);
      return null;
    } catch (error) {
      return messageOf(error);
    }
  }

  async plan(entry: Entry, loginKeptMs = LOGIN_KEPT_MS): Promise<Command> {
    const gathered = this.gather(entry);
    const { kind, cwd, fromFile } = gathered;
    const login = await this.login(cwd, loginKeptMs);
    // A login can reset PATH, and lose the folder in which Radar and the agents were installed.
    const folders = new Set([login.PATH, process.env.PATH].flatMap((path) => path?.split(":") ?? []));
    const env = inheritable({ COLORTERM: "truecolor", ...login, PATH: [...folders].join(":"), ...fromFile });
    const program = this.find(kind, env.PATH, cwd);
    if (program) return { ...gathered, program, env };
    throw refusal(
      `harness needs the program ${kind.programs[0]}, which is not on the PATH of your login shell. Install it, or set PATH in env_file.`,
    );
  }

  private gather({ declared, faults }: Entry): Omit<Command, "program" | "env"> {
    const fault = faults[0]?.message ?? unrunnable(declared);
    if (fault) throw refusal(fault);
    const cwd = this.workdirOf(declared);
    if (!isDirectory(cwd)) throw refusal(`workdir ${cwd} is not a directory. Create it, or name another.`);
    const { prompt_file } = declared;
    const prompt =
      prompt_file === undefined ? declared.prompt : this.read("prompt_file", prompt_file, MAX_PROMPT_BYTES);
    if (prompt?.trim() === "") throw refusal(`prompt_file ${this.place(prompt_file ?? "")} is empty.`);
    const { variables: fromFile, oddLines } = this.envFileOf(declared);
    const args = argumentsFor(declared, cwd, prompt?.trim() ?? null);
    encodeLaunch(cwd, fromFile, args);
    return { kind: kindOf(declared), cwd, args, fromFile, oddLines };
  }

  private find({ programs }: Kind, path: string | undefined, cwd: string): string | null {
    return (
      programs.map((name) => findProgram(name, path, cwd)).find(Boolean) ?? (programs[0] === "sh" ? "/bin/sh" : null)
    );
  }

  private place(path: string): string {
    return resolve(this.folder, withoutTilde(path, homedir()));
  }

  private read(key: string, given: string, maxBytes?: number): string {
    const path = this.place(given);
    let text: string | null;
    try {
      text = readPlain(path, maxBytes);
    } catch (error) {
      throw refusal(`${key} ${messageOf(error)}`);
    }
    if (text === null) throw refusal(`${key} ${path} does not exist. Create it, or name another.`);
    return text;
  }

  private login(cwd: string, keptMs: number): Promise<Variables> {
    const known = this.logins.get(cwd);
    if (known && Date.now() < known.at + keptMs) return known.env;
    const env = this.shells.run(String(this.shellsRun++ % SHELLS_AT_ONCE), () => loginEnvironment(cwd));
    this.logins.set(cwd, { at: Date.now(), env });
    return env;
  }
}
