// Items run and land in a repository of their own, two at a time. Some conflict, and some fail only together.
// The truth is the branch's reflog, and the prompts that the items' agents took.
import { execFileSync } from "node:child_process";
import { appendFileSync, cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** What backlog/work.sh does for each. The second of the last pair comes after the first. */
const PAIRS = ["rival rival", "clash clash", "plain broken", "stubborn stubborn", "plain later"];
/** No file `bad`, and no two seats of one batch. */
const CHECK = 'test ! -e bad && test -z "$(ls | grep ^seat- | cut -d- -f2 | uniq -d)"';
const PROJECT = `[[check]]\nrun = '${CHECK}'\n[backlog]\nagent = "claude"\nrounds = 2\n`;
const ITEM = /item\d+[ab]-[a-z]+/;
const ENDED = /^(landed|failed|cancelled)$/;
const BATCH_MS = 180_000;

export const checks = ["reran", "relanded", "phantom", "broken"];

const whileFaultless = { only: /pause dashboard/, faults: 150 };
export const sabotages = {
  reran: {
    flaw: "a new daemon queues the running items again",
    only: /kill daemon|pause/,
    faults: 150,
    find: 'if (item.state === "review") this.steps.show(item);',
    put: 'if (item.state === "running") Object.assign(item, { state: "queued", work: undefined }); $&',
  },
  relanded: {
    ...whileFaultless,
    flaw: "a landing is committed a second time",
    find: "if (moved) this.landed(",
    put: 'require("child_process").execSync("git commit --allow-empty -C HEAD", { cwd: owned.record.source }); $&',
  },
  phantom: {
    ...whileFaultless,
    flaw: "a landing does not move the branch",
    find: "return worktrees.merger.land(owned, prepared, env)",
    put: "return true",
  },
  broken: {
    ...whileFaultless,
    flaw: "work that passed alone lands whatever the checks say of the merge",
    find: ": () => this.explained(site, prepared, outcome)",
    put: ": null",
  },
};

/** What the project's check says of a tree with these files, worked out apart from it. */
function passes(files) {
  const seats = files.filter((file) => file.startsWith("seat-")).map((file) => file.split("-")[1]);
  return !files.includes("bad") && new Set(seats).size === seats.length;
}

export default class Backlog {
  /** The commit that brought each item's work to the branch. */
  #landed = new Map();
  /** The lives that took each item's goal. */
  #takers = new Map();
  /** How many moves of the branch have been judged. The first is the campaign's own. */
  #judged = 1;

  constructor(trial) {
    this.trial = trial;
    this.cwd = join(trial.site.home, "shop");
  }

  #git(...args) {
    return execFileSync("git", args, { cwd: this.cwd, env: this.trial.site.env, encoding: "utf8" }).trim();
  }

  prepare() {
    const { site } = this.trial;
    site.env.SCRIPTED_WORK = "work.sh";
    appendFileSync(join(site.home, ".profile"), "export SCRIPTED_WORK=work.sh\n");
    mkdirSync(this.cwd);
    cpSync(new URL("backlog/work.sh", import.meta.url), join(this.cwd, "work.sh"));
    writeFileSync(join(this.cwd, ".radar.toml"), PROJECT);
    writeFileSync(join(this.cwd, "shared"), "nobody\n");
    this.#git("init", "-q", "-b", "main");
    // Its reflog is the record, and the clock jumps.
    this.#git("config", "gc.auto", "0");
    this.#git("add", "-A");
    this.#git("commit", "-qm", "Begin");
  }

  async start() {
    const { site, ledger, workload } = this.trial;
    await site.call("radar.worktree.trust", { cwd: this.cwd });
    ledger.lives.watchers.push((life, { event, prompt }) => {
      const name = event === "prompt" && /^The goal:\nDo (\S+)/.exec(prompt)?.[1];
      if (!name) return;
      const earlier = this.#takers.get(name) ?? [];
      // A turn that was cut off with its process is sent again, to the same agent.
      if (earlier.some((other) => other === life || other.agent !== life.agent))
        ledger.breach("reran", `${name} was begun by pids ${[...earlier, life].map(({ pid }) => pid).join(" and ")}`);
      this.#takers.set(name, [...earlier, life]);
    });
    workload.repeat("backlog", 500, (random) => this.#batch(random));
  }

  /** Both start from the same commit, since the last two have ended. */
  async #batch(random) {
    const { site, ledger, workload } = this.trial;
    const { cwd } = this;
    const number = workload.count("pairs of items");
    const names = PAIRS[(number - 1) % PAIRS.length].split(" ").map((sort, at) => `item${number}${"ab"[at]}-${sort}`);
    const drafts = names.map((name) => ({
      name,
      text: `Do ${name} [work 300]`,
      after: /later/.test(name) ? [names[0]] : [],
    }));
    const deadline = performance.now() + BATCH_MS;
    const isLate = () => performance.now() > deadline;
    const insist = async (method, params) => {
      while (!(await workload.change(method, params)) && !isLate()) await sleep(300);
    };
    const [land, squash] = [random.chance(0.6), random.chance(0.5)];
    await insist("radar.backlog.start", { cwd, land, env: site.env });
    await insist("radar.backlog.import", { cwd, items: drafts });

    const isOver = ({ state, after }, _, all) =>
      ENDED.test(state) || (state === "queued" && after.length > 0 && /failed|cancelled/.test(all[0].state));
    let items = [];
    for (; !(items.length > 0 && items.every(isOver)) && !isLate(); await sleep(250)) {
      items = (await this.#list()).filter(({ name }) => names.includes(name));
      for (const item of items) await this.#help(item, land, squash);
    }
    for (const { name, state, waits_for } of items.filter((...args) => !isOver(...args)))
      ledger.breach("vanished", `the item ${name} stays ${state}, and waits for: ${waits_for}`);
    if (items.length !== names.length) ledger.breach("vanished", `of ${names}, the backlog has ${items.length}`);
    this.#judgeItems(items);
    for (const { name, state, reason } of items) {
      workload.count(`items ${state}`);
      if (reason && this.trial.options.verbose) console.error(`${name} ${state}: ${reason}`);
    }
    const { landings = [] } = (await workload.attempt("radar.landing.list")) ?? {};
    for (const { name, returns } of landings)
      if (returns > 0 && names.includes(name)) workload.count("landings sent back");
    for (const { name } of items.reverse())
      while (!(await workload.change("radar.backlog.remove", { name })) && (await this.#has(name))) await sleep(300);
    await workload.clearAway(({ name }) => ITEM.test(name));
  }

  async #list() {
    return (await this.trial.workload.attempt("radar.backlog.list", { cwd: this.cwd }))?.items ?? [];
  }

  async #has(name) {
    return (await this.#list()).some((item) => item.name === name);
  }

  /** What a person does: lands what waits for review, and starts an agent that Radar has given up on. */
  async #help({ name, state, needs_review, waits_for }, landsByItself, squash) {
    const { site, workload } = this.trial;
    if (state === "review" && (!landsByItself || needs_review.length > 0))
      await workload.change("radar.land", { names: [name], squash, env: site.env });
    const agent = /"radar start (\S+)"/.exec(waits_for ?? "")?.[1];
    const { history } = (agent && (await workload.attempt("radar.backlog.get", { name }))?.item) || {};
    if (history?.filter(({ what }) => /had died/.test(what)).length >= 5)
      await workload.change("radar.agent.start", { agent, env: site.env });
  }

  /** Each move of the branch must keep what it had, add the work of just one item, and pass the check. */
  #judgeBranch() {
    const { ledger, workload } = this.trial;
    const moves = readFileSync(join(this.cwd, ".git/logs/refs/heads/main"), "utf8").split("\n").slice(0, -1);
    for (const [from, to] of moves.slice(this.#judged).map((line) => line.split(" ", 2))) {
      const files = this.#git("ls-tree", "--name-only", to).split("\n");
      const done = files.flatMap((file) => (file.startsWith("done-") ? file.slice(5) : []));
      const added = done.filter((name) => !this.#landed.has(name));
      workload.count("trees checked");
      if (!passes(files)) ledger.breach("broken", `${to}, which brought ${added}, fails the check`);
      if (added.length !== 1) ledger.breach("relanded", `${to} brought the work of ${added.length} new items`);
      if (done.length - added.length < this.#landed.size || this.#git("rev-list", from, `^${to}`) !== "")
        ledger.breach("phantom", `${to} took landed work off the branch`);
      for (const name of added) this.#landed.set(name, to);
    }
    this.#judged = moves.length;
  }

  /** `items` were listed before the branch is read, so what they call landed must be there. */
  #judgeItems(items) {
    this.#judgeBranch();
    for (const { name, state, commit } of items) {
      const brought = this.#landed.get(name);
      if (state === "landed" ? commit !== brought : brought && ENDED.test(state))
        this.trial.ledger.breach(
          "phantom",
          `${name} is ${state} (${commit}), and the branch has it in ${brought ?? "no commit"}`,
        );
    }
  }

  async check() {
    this.#judgeItems(await this.#list());
  }

  end() {
    this.#judgeBranch();
    const changes = this.#git("status", "--porcelain");
    if (changes !== "") this.trial.ledger.breach("leaked", `the user's checkout was left with ${changes}`);
  }

  /** Each checkout of either repository may have a scratch folder. */
  explains(what) {
    const { state, project } = this.trial.site;
    const count = (...path) => (existsSync(join(...path)) ? readdirSync(join(...path)).length : 0);
    const checkouts = () => 2 + count(project, ".git/worktrees") + count(this.cwd, ".git/worktrees");
    return what === "file git's scratch folders" && count(state, "git") <= checkouts();
  }
}
