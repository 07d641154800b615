// As much of GitHub's API as gh asks for when Radar follows a pull request, over a real bare repository.
// gh speaks plain HTTP to github.localhost, here through a proxy.
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { Folder } from "../worktrees/repo.ts";

const page = (nodes) => ({ nodes, totalCount: nodes.length, pageInfo: { hasNextPage: false } });

export async function startGitHub(fleet, main, gh) {
  fleet.script("ssh", '[ "$1" = -G ] && exit; for last; do :; done; cd "$HOME"; eval "$last"');
  const remote = new Folder(fleet, join(fleet.home, "team/shop.git"));
  main.git("clone", "--quiet", "--bare", ".", remote.path);
  main.git("remote", "add", "origin", "git@github.localhost:team/shop.git");
  const [pulls, logs] = [[], []];
  const hub = { remote, pulls, down: false, views: 0 };

  function shown(pull) {
    const { number, state, headRefName, checks } = pull;
    const tip = remote.git("for-each-ref", "--format=%(objectname)", `refs/heads/${headRefName}`);
    if (state === "OPEN" && tip && tip !== pull.headRefOid && !pull.lagging) {
      remote.git("update-ref", `refs/pull/${number}/head`, tip);
      pull.headRefOid = tip;
    }
    const contexts = page(checks[pull.headRefOid] ?? []);
    const statusCheckRollup = { nodes: [{ commit: { statusCheckRollup: { contexts } } }] };
    return { ...pull, statusCheckRollup, comments: page(pull.comments), reviews: page(pull.reviews) };
  }

  function answer({ query, variables: { owner, name, input, pr_number, headBranch, state } }) {
    if (query.includes("__type(")) return {};
    if (input) {
      const number = pulls.length + 1;
      const url = `http://github.localhost/team/shop/pull/${number}`;
      const rest = { state: "OPEN", mergeable: "MERGEABLE", checks: {}, comments: [], reviews: [], onLines: [] };
      const { baseRefName, headRefName, title } = input;
      pulls.push({ id: `PR${number}`, number, url, baseRefName, headRefName, title, ...rest });
      shown(pulls.at(-1));
      return { createPullRequest: { pullRequest: { id: `PR${number}`, url } } };
    }
    const asked = (pull) =>
      Object.fromEntries(Object.entries(shown(pull)).filter(([key]) => new RegExp(`\\b${key}\\b`).test(query)));
    if (pr_number) {
      hub.views++;
      return { repository: { pullRequest: asked(pulls[pr_number - 1]) } };
    }
    if (query.includes("pullRequests(")) {
      const found = pulls.filter((pull) => pull.headRefName === headBranch && state.includes(pull.state));
      const nodes = found.map(asked);
      return { repository: { pullRequests: headBranch ? page(nodes) : { nodes } } };
    }
    const repository = { id: `${owner}/${name}`, name, owner: { login: owner }, viewerPermission: "WRITE" };
    return { repository: { ...repository, defaultBranchRef: { name: "main" } } };
  }

  const server = createServer(async (request, response) => {
    const [, job] = /jobs\/(\d+)\/logs/.exec(request.url) ?? [];
    const [, number] = /pulls\/(\d+)\/comments/.exec(request.url) ?? [];
    if (hub.down) return response.writeHead(502).end();
    if (job) return response.setHeader("content-type", "text/plain").end(logs[job]);
    const body = number ? pulls[number - 1].onLines : { data: answer({ variables: {}, ...(await json(request)) }) };
    response.setHeader("content-type", "application/json").end(JSON.stringify(body));
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const proxy = `http://127.0.0.1:${server.address().port}`;
  const settings = `GH_HOST=github.localhost GH_TOKEN=dummy HTTP_PROXY=${proxy} HTTPS_PROXY=${proxy} DO_NOT_TRACK=1`;
  fleet.script("gh", `${settings} exec '${gh}' "$@"`);

  return Object.assign(hub, {
    /** CI fails on the pull request's present head, with a log as GitHub Actions writes it. */
    fail(pull, output) {
      const lines = ["##[group]Run npm test", output, "##[error]Process completed with exit code 1.", "Cleaning up"];
      const job = logs.push(lines.map((line) => `${new Date().toISOString()} ${line}\n`).join("")) - 1;
      const detailsUrl = `http://github.localhost/team/shop/actions/runs/1/job/${job}`;
      const check = { __typename: "CheckRun", name: "test", status: "COMPLETED", conclusion: "FAILURE", detailsUrl };
      pull.checks[shown(pull).headRefOid] = [check];
    },
    /** As the button does, which also deletes the branch. */
    squash(pull) {
      const oid = remote.git("commit-tree", "-p", "main", "-m", pull.title, `${shown(pull).headRefOid}^{tree}`);
      remote.git("update-ref", "refs/heads/main", oid);
      remote.git("update-ref", "-d", `refs/heads/${pull.headRefName}`);
      Object.assign(pull, { state: "MERGED", mergeCommit: { oid } });
      return oid;
    },
  });
}
