import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { ghArguments, ghFlags } from "../../src/features/worktrees/commands/pull-request-plan.ts";
import { baseRepository, repositoryIn } from "../../src/system/git/remotes.ts";
import { findProgram } from "../../src/system/programs.ts";
import { startRepository } from "./repo.ts";

/** As much of GitHub's API as `gh pr create` asks for. gh speaks plain HTTP to this host, here through a proxy. */
async function startGitHub() {
  const opened = [];
  const server = createServer(async (request, response) => {
    const { query = "", variables = {} } = await json(request).catch(() => ({}));
    const { owner, name, input } = variables;
    if (input) opened.push(input);
    const url = `http://github.localhost/pull/${opened.length}`;
    const info = {
      id: `${owner}/${name}`,
      name,
      owner: { login: owner },
      defaultBranchRef: { name: "main" },
      viewerPermission: "WRITE",
    };
    const repository = query.includes("pullRequests(") ? { pullRequests: { nodes: [] } } : info;
    const data = input ? { createPullRequest: { pullRequest: { id: "1", url } } } : { repository };
    response.setHeader("content-type", "application/json").end(JSON.stringify({ data }));
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const proxy = `http://127.0.0.1:${server.address().port}`;
  const quiet = { GH_NO_UPDATE_NOTIFIER: "1", DO_NOT_TRACK: "1" };
  return {
    opened,
    env: { GH_HOST: "github.localhost", GH_TOKEN: "dummy", HTTP_PROXY: proxy, HTTPS_PROXY: proxy, ...quiet },
  };
}

test("the real gh opens a pull request with no terminal, as a draft and from a fork", async ({ skip }) => {
  const gh = findProgram("gh", process.env.PATH);
  skip(!gh, "gh is not installed");
  const { fleet, main, idleIn } = startRepository();
  const { opened, env } = await startGitHub();
  symlinkSync(gh, join(fleet.bin, "gh"));
  // Both repositories are folders in the scratch home.
  fleet.script("ssh", '[ "$1" = -G ] && exit; for last; do :; done; cd "$HOME"; eval "$last"');
  for (const owner of ["team", "Me"]) main.git("clone", "--quiet", "--bare", ".", `../${owner}/shop.git`);
  main.git("remote", "add", "origin", "git@github.localhost:team/shop.git");
  await fleet.startDaemon();
  const api = (await idleIn("api")).write({ "b.txt": "b" });
  const pr = async (...args) => {
    const { pr: result } = await fleet.ok(["worktree", "pr", "api", ...args], { env });
    expect(result.url).toBe(`http://github.localhost/pull/${opened.length}`);
    return opened.at(-1);
  };
  const usual = { repositoryId: "team/shop", baseRefName: "main", headRefName: "radar/api", title: "Add b" };
  expect(await pr("--commit", "Add b", "--", "--draft")).toMatchObject({ ...usual, draft: true });
  expect(await pr("--", "-t", "Mine")).toMatchObject({ ...usual, title: "Mine" });

  const forked = { ...usual, headRefName: "Me:radar/api" };
  main.git("remote", "add", "fork", "git@github.localhost:Me/shop.git");
  expect(await pr("--remote", "fork")).toMatchObject(forked);
  main.git("remote", "rename", "origin", "upstream");
  main.git("remote", "rename", "fork", "origin");
  expect(await pr("--", "--draft")).toMatchObject({ ...forked, draft: true });
  expect(main.git("ls-remote", "origin", "radar/api")).toContain(api.git("rev-parse", "HEAD"));
  main.git("config", "remote.origin.gh-resolved", "base");
  expect(await pr()).toMatchObject({ ...usual, repositoryId: "Me/shop" });
  main.git("remote", "remove", "upstream");
  expect(await pr("--", "--repo", "team/shop", "--body", "Why")).toMatchObject({ ...forked, body: "Why" });
});

test("the head names its owner only from a fork, and a title and a body always come from somewhere", () => {
  for (const address of [
    "git@host:Me/shop.git",
    "https://u:p@host/Me/shop/",
    "ssh://git@host:22/Me/shop.git",
    "host/Me/shop",
    "Me/shop",
  ])
    expect(repositoryIn(address)).toBe("Me/shop");
  expect(repositoryIn("/srv/git/shop.git")).toBeNull();
  const remotes = ["origin", "upstream"].map((name) => ({
    name,
    fetches: `${name}/shop`,
    pushes: null,
    resolved: null,
  }));
  expect(baseRepository(remotes, undefined)).toEqual({ repository: "upstream/shop", remote: "upstream" });
  expect(baseRepository(remotes, "ORIGIN/shop").remote).toBe("origin");

  const request = { branch: "b", base: "main", pushedTo: "Me/shop", openedIn: "team/shop", attended: false };
  const given = (change, ...args) =>
    ghArguments({ ...request, ...change }, args)
      .slice(2)
      .join(" ");
  expect(given({}, "--draft")).toBe("--head Me:b --base main --fill --draft");
  expect(given({ openedIn: "me/shop", attended: true })).toBe("--head b --base main");
  expect(given({}, "-dfBdev")).toBe("--head Me:b -dfBdev");
  fc.assert(
    fc.property(fc.oneof(fc.string(), fc.constantFrom("--fill", "-w", "--base")), (title) => {
      expect([...ghFlags(["--title", title, "-d"])]).toEqual([
        ["title", title],
        ["d", ""],
      ]);
      expect(ghArguments(request, ["-t", title]).slice(-3)).toEqual(["--fill", "-t", title]);
    }),
    { seed: 10 },
  );
});
