// Gathers a briefing's facts from the disk. The agent itself is not asked, and a source that fails is named.

import { setImmediate as yieldToOthers } from "node:timers/promises";
import type { Conversation } from "../../../../agents/kind.ts";
import type { Services } from "../../../../daemon/services.ts";
import type { AgentRecord } from "../../../../model/agent.ts";
import { newCursor, type Todo } from "../../../../model/conversation.ts";
import { messageOf } from "../../../../model/errors.ts";
import { isHold } from "../../../../model/state.ts";
import { plural } from "../../../../model/words.ts";
import { checkoutOf } from "../../../../system/git/repository.ts";
import { WORKTREES } from "../../../worktrees/api.ts";
import { CONVERSATIONS } from "../../api.ts";
import { type BriefingFacts, type Changes, composeBriefing, Recollection } from "../../model/briefing.ts";
import { failedChecksOf } from "./runs.ts";

type Said = Pick<
  BriefingFacts,
  "conversation" | "prompts" | "skipped" | "todos" | "answer" | "isAnswerOld" | "failures"
>;

const MAX_STEPS = 20_000;
const STEPS_IN_SLICE = 200;
/** The patch is not used, but the length of the list of files goes by this. */
const DIFF_BYTES = 1 << 20;

export function standingOf({ state, reason, observation }: AgentRecord): string {
  if (reason === "usage-limit") return "It had stopped at a usage limit.";
  if (reason === "account") return "Its provider had refused its account.";
  if (state === "blocked" && !isHold(reason)) return "It was waiting at a dialog, which nobody answered.";
  if (observation.turnStartedAt !== null) return "It was in the middle of a turn, so a change may be half made.";
  if (observation.ending?.outcome === "error") return "Its last turn ended in an error.";
  return observation.ending?.outcome === "interrupted" ? "Its last turn was interrupted." : "It was not in a turn.";
}

function firstPromptIn(conversation: Conversation): string | null {
  let steps = 0;
  for (const { entries } of conversation.after(newCursor())) {
    const prompt = entries.find(({ role }) => role === "user");
    if (prompt || ++steps > STEPS_IN_SLICE) return prompt?.text ?? null;
  }
  return null;
}

async function saidIn(conversation: Conversation, problems: string[]): Promise<Said> {
  const past = new Recollection();
  let todos: Todo[] | undefined = conversation.beside().todos;
  let [steps, unread] = [0, 0];
  for (const step of conversation.before()) {
    todos ??= step.todos;
    if (step.unread && step.unread !== "unknown") unread++;
    for (const entry of step.entries.toReversed()) past.take(entry);
    if (++steps === MAX_STEPS) break;
    if (steps % STEPS_IN_SLICE === 0) await yieldToOthers();
  }
  if (unread > 0) problems.push(`${plural(unread, "record")} of its conversation`);
  const isWhole = steps < MAX_STEPS;
  const beyond = past.promptCount - past.prompts.length;
  const first = isWhole ? (beyond > 0 ? past.oldestPrompt : null) : firstPromptIn(conversation);
  const prompts = [...(first === null ? [] : [first]), ...past.prompts.toReversed()];
  const { answer, isAnswerOld, failures } = past;
  const skipped = isWhole ? Math.max(0, beyond - 1) : null;
  return { conversation: conversation.id, prompts, skipped, todos: todos ?? [], answer, isAnswerOld, failures };
}

/** What Radar heard by itself, for an agent whose transcript says nothing. */
function heardOf({ rows, fleet }: Services, record: AgentRecord): Said {
  const prompt = rows.of(record).last_prompt;
  const { answeredTurn, observation } = record;
  return {
    conversation: null,
    prompts: prompt ? [prompt] : [],
    skipped: 0,
    todos: [],
    answer: answeredTurn === null ? null : (fleet.store.text(record.id, "answer") ?? null),
    isAnswerOld: answeredTurn !== observation.turn,
    failures: [],
  };
}

async function changesOf({ use, rows }: Services, record: AgentRecord): Promise<Changes | null> {
  const root = checkoutOf(record.cwd);
  if (!root) return null;
  const diff = await use(WORKTREES).diffOf(record.name, root, DIFF_BYTES);
  return { ...diff, count: Math.max(diff.files.length, (diff.truncated && rows.of(record).git?.files) || 0) };
}

export async function briefingOf(services: Services, record: AgentRecord, standing: string): Promise<string> {
  const problems: string[] = [];
  const read = <T>(what: string, job: () => Promise<T>): Promise<T | null> =>
    job().catch((error) => {
      problems.push(`${what}: ${messageOf(error)}`);
      return null;
    });
  const written = await read("Its conversation", async () => {
    const conversation = services.use(CONVERSATIONS).of(record);
    return conversation && saidIn(conversation, problems);
  });
  const said = written?.prompts.length ? written : heardOf(services, record);
  if (said !== written && problems.length === 0 && (record.observation.turn > 0 || record.recipe.byHand))
    problems.push("Its transcript was not found, so at most the start of its last prompt is here.");
  const changes = await read("The changes", () => changesOf(services, record));
  const checks = (await read("The checks of its Run", () => failedChecksOf(services, record))) ?? [];
  const { name, kind, cwd } = record;
  const { title = null } = services.rows.of(record);
  const facts = {
    ...said,
    name,
    kind,
    cwd,
    title,
    standing,
    changes,
    failures: [...checks, ...said.failures],
    problems,
  };
  // Before anything is cut, or half a secret would get through.
  const censor = services.fleet.store.censorOf(record.id);
  const mask = (_key: string, value: unknown): unknown => (typeof value === "string" ? censor?.(value) : value);
  return composeBriefing(censor ? JSON.parse(JSON.stringify(facts, mask)) : facts);
}
