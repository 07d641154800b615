import { userInfo } from "node:os";
import { RadarError } from "../model/errors.ts";
import { basicEnvironment, variablesIn, withoutIdentity } from "./environment.ts";
import { findProgram } from "./programs.ts";
import { spawn } from "./spawn.ts";

type Variables = Record<string, string>;

const SHELL_TIMEOUT_MS = 15_000;
const MARK = "--radar-environment--";
// Constant text, which POSIX shells and fish read alike. Start-up files may print too, hence the marks.
const PRINT = `printf %s ${MARK}; /usr/bin/env -0; printf %s ${MARK}`;

function capture(program: string, args: string[], cwd: string, env: Variables): Promise<Variables | null> {
  return new Promise((resolve) => {
    // Detached, an interactive shell has no terminal to take over.
    const child = spawn(program, args, { cwd, env, detached: true, stdio: ["ignore", "pipe", "ignore"] });
    let output = "";
    const finish = (variables: Variables | null): void => {
      clearTimeout(timer);
      child.stdout.destroy();
      resolve(variables);
    };
    const timer = setTimeout(() => {
      child.kill("SIGKILL");
      finish(null);
    }, SHELL_TIMEOUT_MS);
    child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
      output += chunk;
      const [, listing = "", after] = output.split(MARK);
      if (after !== undefined) finish(withoutIdentity(variablesIn(listing.split("\0"))));
    });
    child.on("error", () => finish(null)).on("close", () => finish(null));
  });
}

function loginShell(): string {
  return process.env.SHELL || userInfo().shell || "/bin/sh";
}

/** The variables that a new terminal opened in `cwd` would have: the login shell's, then the directory's direnv. */
export async function loginEnvironment(cwd: string, base = basicEnvironment(process.env)): Promise<Variables> {
  const shell = loginShell();
  const login = await capture(shell, ["-l", "-i", "-c", PRINT], cwd, base);
  if (!login) {
    throw new RadarError(
      "login_shell_failed",
      `Your login shell (${shell}) did not report its environment. Launch from a terminal with "radar launch", which needs no shell.`,
    );
  }
  const direnv = findProgram("direnv", login.PATH, cwd);
  // direnv fails on an .envrc that is not allowed, and a shell then goes on without it too.
  return (direnv && (await capture(direnv, ["exec", cwd, "/bin/sh", "-c", PRINT], cwd, login))) || login;
}
