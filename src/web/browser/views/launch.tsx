// Starts an agent on a task, in a project that Radar already knows.
import { Rocket } from "lucide-preact";
import type { VNode } from "preact";
import type { Fleet } from "../../../client/fleet.ts";
import { hostOf, machinesIn, nameOn, onHost } from "../../../client/machines.ts";
import { agentPath } from "../../contract.ts";
import { shortPath } from "../state/agents.ts";
import { givenBack, kept } from "../state/kept.ts";
import { canAct, fleet, isReadOnly, requestId } from "../state/link.ts";
import { useQuery } from "../state/query.ts";
import { deliveryOutcome, followDelivery, isTaken, operate } from "../state/receipts.ts";
import { go, segments } from "../state/router.ts";
import { Page } from "../ui/page.tsx";
import { Button, Note, Switch } from "../ui/parts.tsx";
import { TextBox } from "../ui/text-box.tsx";

interface Form {
  prompt: string;
  name: string;
  model: string;
  host?: string;
  cwd?: string;
  kind?: string;
  worktree: boolean;
  /** As in a prompt's draft: the same launch goes under the same id until it is known what came of it. */
  tried?: { id: string; params: string } | undefined;
}

const BLANK: Form = { prompt: "", name: "", model: "", worktree: true };

/** Each folder, the latest used first, and whether it is in git: null if that is not known. */
function projectsIn(
  { agents, sections }: Fleet,
  machine: string,
  past: readonly (string | null)[],
): Map<string, boolean | null> {
  const there = [...agents.values()].filter(({ host }) => host === machine);
  const worktrees = new Set(there.flatMap(({ git }) => (git?.source ? git.root : [])));
  const projects = new Map<string, boolean | null>();
  for (const { git, cwd } of there.sort((a, b) => b.created_at.localeCompare(a.created_at))) {
    const folder = git?.source ?? cwd;
    projects.set(folder, projects.get(folder) || !!git);
  }
  const { backlogs = [], remote_backlogs = [], vacant_worktrees = [] } = sections;
  for (const { repository } of [...backlogs, ...remote_backlogs])
    if (hostOf(repository) === machine) projects.set(repository.slice(nameOn(machine, "").length), true);
  for (const { host, git } of vacant_worktrees) if (host === machine && git.source) projects.set(git.source, true);
  const workspaces =
    (machine === "local" && sections.places?.workspaces.filter(({ id }) => !id.includes("/")).map(({ cwd }) => cwd)) ||
    [];
  for (const folder of [...workspaces, ...past])
    if (folder && !projects.has(folder) && !worktrees.has(folder) && !folder.includes("/agent-radar/worktrees/"))
      projects.set(folder, null);
  return projects;
}

export function Launch(): VNode {
  const saved = kept("launch", BLANK);
  const form = saved.value;
  const change = (part: Partial<Form>): void => {
    saved.value = { ...saved.value, ...part };
  };
  const machines = machinesIn(fleet.value.sections);
  const { host = "local", reachable = true } = machines.find((one) => one.host === form.host) ?? {};
  const installed = useQuery("radar.kinds", reachable ? onHost(host) : null, reachable);
  const history = useQuery(
    "radar.history.list",
    reachable ? { ...onHost(host), limit: 200, no_wait: true } : null,
    reachable,
  );
  const kinds = installed.data?.kinds ?? [];
  const projects = projectsIn(fleet.value, host, history.data?.conversations.map(({ cwd }) => cwd) ?? []);
  const cwd = form.cwd && projects.has(form.cwd) ? form.cwd : [...projects.keys()][0];
  const kind = form.kind && kinds.includes(form.kind) ? form.kind : kinds[0];
  const mayBranch = !!cwd && projects.get(cwd) !== false;

  async function launch(): Promise<void> {
    if (!cwd || !kind || !canAct.value || !reachable) return;
    const [prompt, name, model] = [form.prompt, form.name, form.model].map((text) => text.trim() || undefined);
    const name_from = prompt && !name ? ("prompt" as const) : undefined;
    const params = {
      ...onHost(host),
      kind,
      cwd,
      prompt,
      name,
      name_from,
      model,
      worktree: mayBranch && form.worktree ? {} : undefined,
    };
    const tried = form.tried?.params === JSON.stringify(params) ? form.tried : undefined;
    const id = tried?.id ?? requestId();
    change({ cwd, kind, tried: { id, params: JSON.stringify(params) } });
    const onFound = (): void => change({ prompt: "", name: "", tried: undefined });
    const result = await operate({
      ...{ id, params, onFound, doing: `Launching ${kind}`, onRefused: () => change({ tried: undefined }) },
      method: "radar.agent.launch",
      done: ({ agent, notes, delivery }) =>
        delivery && !isTaken(delivery)
          ? deliveryOutcome("its task", delivery)
          : { tone: notes.length > 0 ? "warning" : "good", text: [`Launched ${agent.name}.`, ...notes].join(" ") },
    });
    if (!result) return;
    const onLost = (): void => change({ prompt: givenBack(prompt ?? "", saved.value.prompt) });
    if (result.delivery) followDelivery("its task", result.agent.id, result.delivery, onLost);
    if (!result.delivery || isTaken(result.delivery)) onFound();
    else change({ tried: undefined });
    if (segments.value[0] === "launch") go(agentPath(result.agent.id), { replace: true });
  }

  const field = (key: "name" | "model", label: string, placeholder: string): VNode => (
    <label class="field">
      <span>{label}</span>
      <input
        type="text"
        autocapitalize="none"
        spellcheck={false}
        placeholder={placeholder}
        value={form[key]}
        onInput={(event) => change({ [key]: event.currentTarget.value })}
      />
    </label>
  );
  return (
    <Page title="New task">
      {isReadOnly.value && <Note>This device is read-only.</Note>}
      {!reachable && <Note tone="warning">{host} is out of touch.</Note>}
      {installed.error && <Note tone="bad">{installed.error}</Note>}
      {installed.data && kinds.length === 0 && (
        <Note tone="warning">No coding agent is installed on {host === "local" ? "this machine" : host}.</Note>
      )}
      {(history.data || history.error) && !cwd && (
        <Note tone="warning">Radar knows no project yet. Launch an agent in one from a terminal first.</Note>
      )}
      <div class="card form">
        <TextBox
          label="Task"
          placeholder="What should the agent do?"
          rows={4}
          value={form.prompt}
          onChange={(prompt) => change({ prompt })}
          onSubmit={launch}
        />
        {machines.length > 1 && (
          <label class="field">
            <span>Machine</span>
            <select value={host} onChange={(event) => change({ host: event.currentTarget.value })}>
              {machines.map((one) => (
                <option key={one.host} value={one.host}>
                  {one.host === "local" ? "This machine" : one.host}
                </option>
              ))}
            </select>
          </label>
        )}
        <label class="field">
          <span>Project</span>
          <select value={cwd} onChange={(event) => change({ cwd: event.currentTarget.value })}>
            {[...projects.keys()].map((folder) => (
              <option key={folder} value={folder}>
                {shortPath(nameOn(host, folder))}
              </option>
            ))}
          </select>
        </label>
        <fieldset class="field">
          <legend>Agent</legend>
          <div class="chips">
            {kinds.map((one) => (
              <label key={one} class="button option">
                <input type="radio" name="kind" checked={one === kind} onChange={() => change({ kind: one })} />
                {one}
              </label>
            ))}
          </div>
        </fieldset>
        <div class="pair">
          {field("name", "Name", "Automatic")}
          {field("model", "Model", "Its default")}
        </div>
        <Switch
          label="Own branch and worktree"
          help={mayBranch ? "Review its work before you merge it." : "This needs a git repository."}
          disabled={!mayBranch}
          checked={mayBranch && form.worktree}
          onChange={(worktree) => change({ worktree })}
        />
      </div>
      <Button
        look="primary large"
        Icon={Rocket}
        disabled={!cwd || !kind || !canAct.value || !reachable}
        onPress={launch}
      >
        Launch
      </Button>
    </Page>
  );
}
