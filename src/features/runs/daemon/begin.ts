// From a Target to the record of a Run. Whatever can be refused is refused here, before anything is made.
import { randomBytes } from "node:crypto";
import { homedir } from "node:os";
import { basename, dirname, resolve } from "node:path";
import { kindNamed, knownKind } from "../../../agents/kinds.ts";
import {
  checkDirectory,
  inheritable,
  locateProgram,
  type Variables,
  withModel,
} from "../../../daemon/lifecycle/launch-plan.ts";
import { RadarError } from "../../../model/errors.ts";
import { checkWorkspaceName } from "../../../model/names.ts";
import { plural, withoutTilde } from "../../../model/words.ts";
import type { Params } from "../../../protocol/methods.ts";
import { changedAmong } from "../../../system/git/compare.ts";
import { Git } from "../../../system/git/git.ts";
import { findRepository, resolveBase } from "../../../system/git/repository.ts";
import { pathsOf, readStatus } from "../../../system/git/status.ts";
import { loginEnvironment } from "../../../system/login-shell.ts";
import { loadProject } from "../../worktrees/api.ts";
import { parseTarget } from "../config/target.ts";
import type { AgentSpec, Attempt, RunRecord, Target } from "../model/types.ts";

/** A kind given as a path is read from the Target's folder, since the Draft does not exist yet. */
export function checkedSpec(spec: AgentSpec, env: Variables, folder: string): AgentSpec {
  const name = basename(spec.kind);
  const program = locateProgram(spec.kind, kindNamed(name), env, folder);
  withModel(kindNamed(name), spec.args, spec.model ?? undefined);
  if (knownKind(name) && !knownKind(name)?.input)
    throw new RadarError(
      "bad_target",
      `Radar cannot see the input box of ${name}, so a Run cannot prompt it. Name another agent.`,
    );
  return spec.kind.includes("/") ? { ...spec, kind: program } : spec;
}

async function warnings(git: Git, { target, repository, base }: RunRecord): Promise<string[]> {
  const notes: string[] = [];
  const dirty = repository.bare ? [] : pathsOf((await readStatus(git)).dirty);
  if (dirty.length > 0)
    notes.push(
      `Drafts start from ${base.commit.slice(0, 12)}, without your ${plural(dirty.length, "uncommitted file")}.`,
    );
  const nothing = await git.text(["hash-object", "-t", "tree", "--stdin"], { input: "" });
  for (const pattern of target.protect)
    if ((await changedAmong(git, nothing, base.commit, [pattern])).length === 0)
      notes.push(`protect has ${JSON.stringify(pattern)}, which matches no file yet.`);
  return notes;
}

type Begun = { run: RunRecord; env: Variables };

export async function begin(params: Params<"radar.run.start">): Promise<Begun> {
  const file = resolve(params.cwd, params.file);
  const declared = parseTarget(params.target, file);
  const count = params.attempts ?? declared.attempts;
  if (count > 1 && declared.orchestrator)
    throw new RadarError(
      "bad_target",
      `${file}: a Run with an orchestrator has one attempt and one agent. Start several Runs.`,
    );
  if (declared.workspace !== null) checkWorkspaceName(declared.workspace);
  const directory =
    declared.repository === null ? params.cwd : resolve(dirname(file), withoutTilde(declared.repository, homedir()));
  const id = randomBytes(5).toString("hex");
  return beginWith({ ...declared, attempts: count }, { id, directory, folder: dirname(file), env: params.env });
}

export async function beginWith(
  declared: Target,
  { id, directory, folder, ...given }: { id: string; directory: string; folder: string; env: Variables | undefined },
): Promise<Begun> {
  checkDirectory(directory);
  const env = inheritable(given.env ?? (await loginEnvironment(directory)));
  const check = (spec: AgentSpec): AgentSpec => checkedSpec(spec, { ...env, ...declared.variables }, folder);
  const target = {
    ...declared,
    standIns: declared.standIns?.map(check),
    agents: declared.agents.map(check),
    orchestrator: declared.orchestrator && check(declared.orchestrator),
    evaluator: declared.evaluator && check(declared.evaluator),
  };
  const git = Git.at(directory, env).quiet();
  const repository = await findRepository(git);
  if (!repository.bare) loadProject(repository.root);
  const attempts = Array.from(
    { length: target.attempts },
    (_, index): Attempt => ({
      number: index + 1,
      spec: target.agents[index % target.agents.length] as AgentSpec,
      phase: "preparing",
      reason: null,
      draft: null,
      sessions: [],
      rounds: [],
      ending: null,
    }),
  );
  const run: RunRecord = {
    id,
    target,
    repository,
    base: await resolveBase(git, target.base ?? undefined),
    path: env.PATH ?? null,
    variableNames: Object.keys(env),
    attempts,
    tokenDigest: null,
    question: null,
    summary: null,
    cancelled: false,
    verdict: null,
    version: null,
    notes: [],
    createdAt: Date.now(),
    endedAt: null,
  };
  run.notes = await warnings(git.in(repository.root), run);
  return { run, env };
}
