import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { startFleet } from "../support/fleet.ts";

export const LINES = Array.from({ length: 20 }, (_, index) => `line ${index + 1}\n`).join("");

/** A folder of a test's own, with real git to hand. */
export class Folder {
  constructor(fleet, path) {
    this.fleet = fleet;
    this.path = path;
  }

  git(...args) {
    return execFileSync("git", args, {
      cwd: this.path,
      env: this.fleet.env,
      encoding: "utf8",
      stdio: "pipe",
    }).trimEnd();
  }

  /** For a command that stops halfway, as at a conflict. */
  gitStops(...args) {
    expect(() => this.git(...args)).toThrow();
  }

  executable(name, body) {
    chmodSync(join(this.write({ [name]: `#!/bin/sh\n${body}\n` }).path, name), 0o755);
  }

  /** Gives it a bare repository as `origin`, with its branch pushed. */
  publish() {
    const remote = new Folder(this.fleet, `${this.path}-remote.git`);
    this.git("init", "--quiet", "--bare", remote.path);
    this.git("remote", "add", "origin", remote.path);
    this.git("push", "--quiet", "origin", "HEAD");
    return remote;
  }

  /** The paths that differ between two commits. */
  changed(from, to = "HEAD") {
    return this.git("diff", "--name-only", from, to).split("\n").filter(Boolean);
  }

  write(files) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(this.path, name)), { recursive: true });
      writeFileSync(join(this.path, name), content);
    }
    return this;
  }

  read(name) {
    return readFileSync(join(this.path, name), "utf8");
  }

  commit(files, message = "Change") {
    this.write(files).git("add", "--all");
    this.git("commit", "--quiet", "-m", message);
    return this.git("rev-parse", "HEAD");
  }
}

export function makeRepository(fleet, path = fleet.project, files = { "a.txt": LINES, ".gitignore": "*.local\n" }) {
  writeFileSync(
    join(fleet.home, ".gitconfig"),
    "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n",
  );
  mkdirSync(path, { recursive: true });
  const folder = new Folder(fleet, path);
  folder.git("init", "--quiet");
  if (files) folder.commit(files, "First");
  return folder;
}

/** A fleet whose project is a repository with one commit. */
export function startRepository(files) {
  const fleet = startFleet();
  const main = makeRepository(fleet, fleet.project, files);
  /** Launches a scripted agent in a worktree of its own, and gives that folder. */
  const branchOff = async (name, { args = [], ...options } = {}) => {
    const { agent } = await fleet.ok(["launch", "claude", "--name", name, "--worktree", ...args], options);
    return new Folder(fleet, agent.cwd);
  };
  /** The same with a program that does nothing, which is quicker. It gives the top of the worktree. */
  const idleIn = async (name, { from = main, ...worktree } = {}) => {
    const params = { kind: "sleep", args: ["600"], name, cwd: from.path, env: fleet.env, worktree };
    return new Folder(fleet, (await fleet.call("radar.agent.launch", params)).agent.cwd);
  };
  /** The error of a request that must fail. */
  const refusal = (method, params) =>
    fleet.call(method, params).then(
      (result) => Promise.reject(new Error(`${method} succeeded: ${JSON.stringify(result)}`)),
      ({ code, message }) => ({ code, message }),
    );
  return { fleet, main, branchOff, idleIn, refusal };
}
