import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Folder, makeRepository } from "../worktrees/repo.ts";
import { KINDS, startRig } from "./rig.ts";

const PROJECT = `[[check]]
run = "sh check.sh"

[backlog]
agent = ["codex", "pi"]
parallel = 2
`;

test.skipIf(!["pi", "claude", "codex"].every((kind) => KINDS.includes(kind)))(
  "six items on three kinds land themselves, through a conflict, a collision, a usage limit and a killed daemon",
  async () => {
    const rig = await startRig();
    const jobs = new Folder(rig, join(rig.home, "jobs"));
    const tag = (job) => `[unsandboxed sh ${jobs.path}/${job}]`;
    // A conflict's prompt names the file, and a failure's has the output. Their tags are what the mock then does.
    const shared = "notes [sh sh resolve.sh].txt";
    jobs.write({
      left: "echo left | tee -a notes*",
      right: "echo right | tee -a notes*",
      rename: "echo welcome > defined",
      caller: "echo greet > used",
      // Whichever of the two lands second puts its own side right.
      reconcile: "if grep -q welcome defined; then echo greet >> defined; else echo welcome > used; fi",
      summary: "cat notes* used > summary",
      limited: "echo done > limited",
    });
    const main = makeRepository(rig, rig.project, {
      ".radar.toml": PROJECT,
      "check.sh": `! grep -q '<<<<' notes* || exit 1\nfor name in $(cat used); do grep -qx $name defined || { echo "$name is undefined ${tag("reconcile")}"; exit 1; }; done\n`,
      "resolve.sh": "git commit -qam Work; git merge main; sed -i '/^[<=>]/d' notes* && git commit -qam Resolve\n",
      [shared]: "start\n",
      defined: "greet\n",
      used: "",
    });
    await rig.ok(["worktree", "trust"]);
    const add = (name, flags, more = "") =>
      rig.ok(["backlog", "add", `Do ${name}\n${tag(name)}${more}`, "--name", name, ...flags]);
    await add("left", ["--agent", "pi"]);
    await add("right", ["--agent", "claude"]);
    await add("rename", ["--agent", "claude", "--after", "left", "--after", "right"]);
    await add("caller", ["--agent", "codex", "--after", "left", "--after", "right"]);
    await add("summary", ["--agent", "pi", "--after", "rename", "--after", "caller"]);
    await add("limited", ["--after", "caller"], " [spent responses]");
    const base = main.git("rev-parse", "HEAD");
    await rig.ok(["backlog", "start", "--land"]);

    const killedAt = new Set();
    let mostAtWork = 0;
    const attend = async () => {
      const { items } = await rig.ok(["backlog", "list"]);
      mostAtWork = Math.max(
        mostAtWork,
        items.filter(({ state, waits_for }) => state === "running" && !waits_for).length,
      );
      for (const { name, dialog } of (await rig.ok(["ls"])).agents) {
        const choice = Math.max(0, dialog?.choices.findIndex((label) => /^(Trust parent|Yes)/.test(label)) ?? 0) + 1;
        if (dialog) await rig.radar(["agent", "answer", name, String(choice), "--dialog", dialog.id]);
      }
      const moment = items.find(
        ({ name, state }) =>
          (state === "landing" || (state === "running" && name === "caller")) && !killedAt.has(state),
      );
      if (moment && killedAt.add(moment.state)) await rig.killDaemon();
      const going = items.filter(({ state, agent }) => state !== "landed" || agent);
      const lines = going.map(({ name, state, reason, waits_for }) => `${name} ${state}: ${reason ?? waits_for}`);
      return going.some(({ state }) => state === "failed") ? "ended" : lines.join("\n") || "ended";
    };
    await expect.poll(attend, { timeout: 400_000, interval: 700 }).toBe("ended");

    const { items } = await rig.ok(["backlog", "list"]);
    expect(items.map(({ name, state, kind, reason }) => [name, reason ?? state, kind])).toEqual([
      ["left", "landed", "pi"],
      ["right", "landed", "claude"],
      ["rename", "landed", "claude"],
      ["caller", "landed", "codex"],
      ["summary", "landed", "pi"],
      ["limited", "landed", "pi"],
    ]);
    expect([mostAtWork, killedAt.size]).toEqual([2, 2]);
    expect((await rig.ok(["backlog", "get", "limited"])).item.history).toContainEqual(
      expect.objectContaining({ what: "codex met a usage limit, and pi took over" }),
    );
    const { landings } = await rig.ok(["landing", "list"]);
    const asked = (words) => rig.prompts().filter((prompt) => prompt.includes(words)).length;
    expect(
      ["Do left", "Do right", "Do rename", "Do caller", "Do summary", shared, "greet is undefined"].map(asked),
    ).toEqual([1, 1, 1, 1, 1, 1, 1]);
    expect(asked("It passes alone, fails with")).toBe(1);
    expect(landings.map(({ state, returns }) => `${state} ${returns}`).sort()).toEqual([
      ...Array(4).fill("landed 0"),
      ...Array(2).fill("landed 1"),
    ]);
    expect(main.read(shared).split("\n").sort()).toEqual(["", "left", "right", "start"]);
    expect([main.read("summary"), main.read("limited")]).toEqual([main.read(shared) + main.read("used"), "done\n"]);
    expect(main.git("status", "--porcelain")).toBe("");
    expect(main.git("worktree", "list").split("\n")).toHaveLength(1);

    // Every place where the branch has stood passes.
    const stood = main.git("log", "--walk-reflogs", "--format=%H", "main").split("\n");
    expect(stood.toSorted()).toEqual([base, ...items.map(({ commit }) => commit)].sort());
    for (const commit of stood) {
      main.git("checkout", "--quiet", commit);
      execFileSync("sh", ["check.sh"], { cwd: main.path });
    }
    const { stats } = await rig.ok(["backlog", "stats"]);
    expect(stats.map(({ kind, landed }) => [kind, landed]).sort()).toEqual([
      ["claude", 2],
      ["codex", 1],
      ["pi", 3],
    ]);
    expect(stats.find(({ kind }) => kind === "claude").cost_usd).toBeGreaterThan(0);
  },
  480_000,
);
