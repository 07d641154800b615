// Wakes agents. One that cannot be woken as it was goes back to sleep, keeps its prompts, and asks for its user.
import type { StartOptions } from "../../../daemon/feature.ts";
import { checkDirectory, inheritable, type Variables } from "../../../daemon/lifecycle/launch-plan.ts";
import { recipeEnvironments } from "../../../daemon/observe/recipes.ts";
import type { Services } from "../../../daemon/services.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import { codeOf, messageOf, RadarError, relayedError } from "../../../model/errors.ts";
import { listing } from "../../../model/words.ts";
import { loginEnvironment } from "../../../system/login-shell.ts";
import { limitedTo, missing } from "../model/variables.ts";
import { isSaved, readSession } from "./session.ts";

/** How long an agent that is up has to name its conversation, and to show its mode. */
const SHOWS_MS = 8000;
const POLL_MS = 100;
const SHOWN_LINES = 3;

export class Waker {
  private readonly waking = new Map<AgentRecord, Promise<string[]>>();

  constructor(private readonly services: Services) {}

  /** A person who has `asked` for it agrees to go on without any variables that are lost. Returns notes. */
  wake(record: AgentRecord, asked?: StartOptions): Promise<string[]> {
    const ahead = this.waking.get(record);
    if (ahead) return asked ? ahead.catch(() => this.wake(record, asked)) : ahead;
    const waking = this.attempt(record, asked).finally(() => this.waking.delete(record));
    this.waking.set(record, waking);
    return waking;
  }

  private async attempt(record: AgentRecord, asked: StartOptions | undefined): Promise<string[]> {
    const { fleet, lanes, launches, prompts, observer } = this.services;
    // It may still be falling asleep.
    await lanes.run(record.id, async () => {});
    if (!record.sleep) return [];
    const failure = !asked && !record.run && record.holds?.wake;
    if (failure) throw new RadarError("cannot_wake", failure.message);
    const hadVariables = recipeEnvironments.has(record.recipe);
    const lastScreen = fleet.store.text(record.id, "screen") ?? "";
    try {
      // A daemon can find one that the last had begun to wake.
      const notes = record.run ? [] : await this.start(record, asked);
      await fleet.until(record, () => record.state !== "starting" && !observer.trackerOf(record)?.dialog());
      await lanes.run(record.id, () => this.confirm(record));
      return notes;
    } catch (error) {
      await lanes.run(record.id, async () => record.sleep && record.run && launches.suspend(record)).catch(() => {});
      if (!record.sleep) throw error;
      // What this shell lacked may be why, so the next try takes its own.
      if (!hadVariables) recipeEnvironments.delete(record.recipe);
      fleet.store.saveText(record.id, "screen", lastScreen);
      const { name } = record;
      const code = codeOf(error);
      const message =
        code === "variables_lost"
          ? messageOf(error)
          : `${name} could not be woken. "radar agent wake ${name}" tries again, and "radar stop ${name}" gives up. ${messageOf(error)}`;
      prompts.hold(record, "wake", { message });
      throw relayedError(code ?? "cannot_wake", message);
    }
  }

  private async start(record: AgentRecord, asked: StartOptions | undefined): Promise<string[]> {
    const { launches, prompts } = this.services;
    if (!isSaved(this.services, record))
      throw new RadarError(
        "cannot_resume",
        `Its transcript has gone. "radar start ${record.name} --fresh" begins a new conversation.`,
      );
    const { env, notes } = await this.variables(record, asked);
    if (env) recipeEnvironments.set(record.recipe, env);
    const check = async (): Promise<void> => {
      if (!record.sleep) throw new RadarError("not_running", `${record.name} was stopped meanwhile.`);
    };
    const starting = launches.resume(record, { check });
    // Only once it has a process, or its prompts would ask for another wake.
    void this.services.fleet
      .until(record, () => record.run, AbortSignal.timeout(60_000))
      .then(
        (run) => run && prompts.hold(record, "wake", undefined),
        () => {},
      );
    await starting;
    return notes;
  }

  /** None is given while the daemon still has those that it ran with. */
  private async variables(record: AgentRecord, asked?: StartOptions): Promise<{ env?: Variables; notes: string[] }> {
    const { name, recipe, sleep, cwd } = record;
    if (recipeEnvironments.has(recipe)) return { notes: [] };
    checkDirectory(cwd, "Put it back");
    const env = limitedTo(recipe.variableNames, inheritable(asked?.env ?? (await loginEnvironment(cwd))));
    const isKept = (variable: string): boolean => variable in recipe.homeVariables;
    const gone = missing(sleep?.variables ?? recipe.variableNames, env).filter((variable) => !isKept(variable));
    const replaced = (sleep?.ownVariables ?? []).filter((variable) => variable in env && !isKept(variable));
    if ((!asked || asked.byAgent) && gone.length + replaced.length > 0)
      throw new RadarError(
        "variables_lost",
        `${name} has lost variables: ${listing([...gone, ...replaced], 20)}. Run "radar agent wake ${name}" in a shell that has them, or in any shell to do without them. Its prompts wait.`,
      );
    const source = asked?.env ? "this shell's" : "your login shell's";
    const notes = [
      gone.length > 0 && `${name} was launched with variables that are missing now: ${listing(gone, 20)}.`,
      replaced.length > 0 && `${name} now has ${source} values of: ${listing(replaced, 20)}.`,
    ];
    return { env, notes: notes.flatMap((note) => note || []) };
  }

  /** It is awake once it is seen in its conversation, and in the mode that it had. The caller holds its lane. */
  private async confirm(record: AgentRecord): Promise<void> {
    const { fleet, clock, prompts } = this.services;
    const deadline = clock.monotonic() + SHOWS_MS;
    for (let doubt = await this.doubt(record); doubt; doubt = await this.doubt(record)) {
      if (!record.run || clock.monotonic() > deadline) throw new RadarError("cannot_wake", doubt);
      await clock.sleep(POLL_MS);
    }
    prompts.hold(record, "wake", undefined);
    fleet.apply(record, { type: "sleep", sleep: undefined });
  }

  private async doubt(record: AgentRecord): Promise<string | null> {
    const { fleet, observer } = this.services;
    const agent = observer.trackerOf(record);
    await agent?.lookClosely();
    const { sleep } = record;
    if (!agent || !record.run) {
      const lines = (fleet.store.text(record.id, "screen") ?? "").split("\n").filter((line) => line.trim() !== "");
      return `It exited before it was ready: ${lines.slice(-SHOWN_LINES).join(" ") || "it printed nothing."}`;
    }
    // A person who has begun a turn in it has seen for themselves.
    if (!sleep?.before || record.observation.turnStartedAt !== null) return null;
    if (record.session?.id !== sleep.before.session?.id) return "It came up in another conversation.";
    if (sleep.mode === null) return null;
    const { mode } = await readSession(this.services, agent);
    return mode === sleep.mode
      ? null
      : `It came up in another mode (${mode ?? "unknown"}) than it had (${sleep.mode}).`;
  }
}
