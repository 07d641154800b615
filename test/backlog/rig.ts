import { expect } from "vitest";
import { Folder, startRepository } from "../worktrees/repo.ts";

export const CHECK = '[[check]]\nrun = "sh check.sh"\n';

/** A trusted project whose check fails while it has the file `bad`. */
export async function startBacklog(settings = 'agent = "claude"\nrounds = 1', files = {}) {
  const rig = startRepository({
    ".radar.toml": `${CHECK}[backlog]\n${settings}\n`,
    "check.sh": "test ! -f bad\n",
    ...files,
  });
  const { fleet, main } = rig;
  const cwd = main.path;
  await fleet.ok(["worktree", "trust"]);
  const call = (verb, params = {}) => fleet.call(`radar.backlog.${verb}`, params);
  const get = async (name) => (await call("get", { name })).item;
  const becomes = async (name, wanted) => {
    let item = null;
    await expect
      .poll(async () => (item = await get(name)))
      .toMatchObject(typeof wanted === "string" ? { state: wanted } : wanted);
    return item;
  };
  /** Its agent and its worktree, once that agent is at work. */
  const atWork = async (name) => {
    const { agent: id, worktree } = await becomes(name, { state: "running", agent: expect.any(String) });
    const agent = fleet.agent(id);
    await agent.becomes("working");
    return [agent, new Folder(fleet, worktree)];
  };
  return {
    ...rig,
    ...{ call, get, becomes, atWork },
    /** The scripted agent works on it until `finish`. */
    add: (name, more = {}) => call("add", { cwd, name, text: `Do ${name} [hang]`, ...more }),
    start: (land = false) => call("start", { cwd, land, env: fleet.env }),
    async finish(name, files = { [name]: name }) {
      const [agent, folder] = await atWork(name);
      folder.write(files);
      await agent.order({ finish: {} });
      return [agent, folder];
    },
  };
}
