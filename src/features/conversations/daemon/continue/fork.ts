import { kindNamed } from "../../../../agents/kinds.ts";
import type { Call } from "../../../../daemon/feature.ts";
import { checkDirectory, type Variables } from "../../../../daemon/lifecycle/launch-plan.ts";
import { noWider } from "../../../../daemon/lifecycle/permissions.ts";
import { RadarError } from "../../../../model/errors.ts";
import type { Params, Results } from "../../../../protocol/methods.ts";
import { WORKTREES } from "../../../worktrees/api.ts";
import { CONVERSATIONS } from "../../api.ts";
import { copyConversation } from "./copy.ts";
import { type Opening, open, type Runner } from "./open.ts";
import type { Parts } from "./parts.ts";
import { liveRunOf } from "./runs.ts";

export async function fork(
  parts: Parts,
  params: Params<"radar.agent.fork">,
  call: Call,
): Promise<Results["radar.agent.fork"]> {
  const { services } = parts;
  const { fleet, launches, rows } = services;
  const original = launches.controllable(params.agent);
  const { name } = original;
  const refuse = (why: string): RadarError => new RadarError("cannot_fork", `${name} cannot be forked: ${why}`);
  const kind = kindNamed(original.inner?.kind ?? original.kind);
  if (launches.keeperOf(original)) throw refuse("it is a harness. Add another to harness.toml.");
  if (original.recipe.spawned) throw refuse("another agent had it started, and Radar does not have its command.");
  if (fleet.store.censorOf(original.id)) throw refuse("it has a harness's secrets, which a copy would show unmasked.");
  const forking = await kind.fork?.();
  if (!forking) throw refuse(`Radar cannot copy a conversation of ${kind.name}.`);
  const run = !params.worktree && (await liveRunOf(services, original));
  if (run) throw refuse(`it works in a Draft of Run ${run}, which a second agent would change. Add --worktree.`);

  const conversations = services.use(CONVERSATIONS);
  const source = conversations.of(original);
  const row = rows.of(original);
  if (!source || (!original.session?.used && !row.last_prompt))
    throw refuse(
      original.observation.turn === 0 && !original.recipe.byHand
        ? `it has no conversation yet. "radar launch ${kind.name}" starts another like it.`
        : `Radar cannot find its conversation. "radar agent handoff" needs none.`,
    );
  // Everything but the conversation is as a restart would have it.
  const plan = await launches.plan(original, { env: params.env, fresh: !original.session });
  if ((plan.inner ?? plan.recipe).kind !== kind.name)
    throw refuse(
      `Radar does not know how it was started inside ${plan.recipe.kind}. "radar agent handoff" needs no command.`,
    );
  const { before = [], args: given = plan.recipe.args } = plan.inner?.through ?? {};
  const staying = (words: readonly string[]): string[] => forking.staying?.(words) ?? [...words];
  const lasting = staying(given);
  const args = staying(await noWider(original, (await launches.presentArguments(original)) ?? given, plan.env));
  const { HOME: _home, ...home } = conversations.homeOf(original).env;
  const runner: Runner = { kind, program: plan.program, before, args, env: { ...plan.env, ...(home as Variables) } };
  // An argument may have taken the original to another directory than it was launched in.
  const directory = (lasting.length < given.length && source.cwd) || (plan.cwd ?? original.cwd);
  checkDirectory(directory, `${name} worked there. Put it back`);

  const choose = async (copyName: string): Promise<Opening> => {
    const worktree = params.worktree ? await services.use(WORKTREES).branchOff(copyName, directory, runner.env) : null;
    const place = { cwd: worktree?.cwd ?? directory, title: `${row.title ?? name} (fork)` };
    const copy = await copyConversation(services, runner, forking, source, place).catch(async (error) => {
      await worktree?.undo();
      throw error;
    });
    return {
      id: copy.id,
      cwd: place.cwd,
      workspace: original.recipe.byHand ? undefined : original.workspace,
      notes: [...(worktree?.notes ?? []), ...(original.session ? plan.notes : [])],
      onRecorded(made) {
        // Its later starts go by the flags of the launch, as the original's do.
        if (!plan.inner) fleet.apply(made, { type: "planned", recipe: { ...made.recipe, args: lasting } });
        fleet.apply(made, { type: "model", model: original.model });
        fleet.apply(made, { type: "modes", modes: original.modes });
        launches.carry({ from: original, to: made, how: "fork" });
      },
      undo: () => copy.undo().finally(() => worktree?.undo()),
    };
  };

  const launching = { cwd: directory, prompt: params.prompt, orchestrator: row.lineage?.orchestrator };
  // In turn, so that two forks at once choose different names.
  const { record, ...rest } = await services.lanes.run(`fork ${original.id}`, () =>
    open(parts, call, runner, { ...launching, name: params.name ?? fleet.freeName(`${name}-fork`) }, choose),
  );
  return { agent: rows.of(record), ...rest };
}
