// The decisions in putting one prompt into one agent: when its paste has landed, which key may follow, and its receipt.
import type { Obstacle } from "./gate.ts";
import type { SubmitKey } from "./input.ts";
import { boxHolds, boxLostStart, boxShowsEnd, type Likeness } from "./input-box.ts";

export interface Outcome {
  status: "accepted" | "observed" | "unconfirmed" | "refused";
  reason: string | null;
  message: string | null;
  turn: number | null;
}

/** One look at the agent. */
export interface Look {
  now: number;
  /** Null when no input box is visible. */
  draft: string | null;
  /** The empty rows after it. */
  blankRows?: number | undefined;
  hazard: Obstacle | null;
  /** The keys that would send the box's text now, and cannot answer a dialog. */
  keys: readonly SubmitKey[];
  turn: number;
  inTurn: boolean;
  /** It is loading something, and keeps a prompt until that is done. */
  loading: boolean;
  running: boolean;
  /** How much longer than usual it may take to show a paste, to empty its box, and to begin its turn. */
  slowMs?: number | undefined;
  /** It tells of each prompt that it takes. */
  reportsPrompts: boolean;
  /** Its own files record a prompt once its user's hooks have let that through. */
  recordsPrompts: boolean;
}

/** What the agent has said since the prompt began to go in. */
export interface Word {
  likeness: Likeness | null;
  /** The turn in which it first spoke of this prompt. */
  turn: number | null;
  /** No hook can turn the prompt away any more. */
  final: boolean;
  /** The reason that a hook gave for turning it away. */
  refusal: string | null;
}

export const NO_WORD: Word = { likeness: null, turn: null, final: false, refusal: null };

/** How long a paste has to show in the input box, and a turn to start after its key. Both grow with the prompt. */
const PASTE_MS = 2000;
const TURN_MS = 5000;
const MS_PER_KB = 100;
/** A box that has not changed for this long has taken all that it is going to. */
export const STEADY_MS = 600;
/** The first wait before a key is repeated. Each next one is twice as long. */
const REPEAT_MS = 400;
const LOADING_MS = 30_000;
/** How long a user's hooks may take over a prompt. */
const HOOKS_MS = 60_000;
/** Some agents report a prompt that joins a running turn only when they get to it. */
const REPORT_MS = 1500;

const allowanceMs = (text: string): number => (text.length / 1024) * MS_PER_KB;

/** Looks this far apart mean that Radar itself was held up. It makes up for so many, so that a wait still ends. */
const STALL = { ms: 1500, most: 3 };

interface Watching {
  lookedAt: number;
  stalls: number;
}

/** The time before this look that counts against no deadline: what the agent did in it is yet to be read. */
function stallBefore({ lookedAt, stalls }: Watching, now: number): [Watching, lostMs: number] {
  const lostMs = now - lookedAt > STALL.ms && stalls < STALL.most ? now - lookedAt : 0;
  return [{ lookedAt: now, stalls: stalls + Math.sign(lostMs) }, lostMs];
}

export function unconfirmed(reason: string, message: string): Outcome {
  const advice = "Radar will not paste it again; look at the agent before you resend it.";
  return { status: "unconfirmed", reason, message: `${message} ${advice}`, turn: null };
}

const notSent = (reason: string, why: string): Outcome =>
  unconfirmed(reason, `The prompt was pasted, but not sent: ${why}`);

/** Claude Code keeps its box in front of a dialog while there is a draft. A safe key then sends the prompt, and frees the dialog. */
function hazardFor(text: string, { hazard, keys, draft }: Look): Obstacle | null {
  const harmless = hazard?.reason.startsWith("blocked:") && keys.length > 0 && boxHolds(draft ?? "", text);
  return harmless ? null : hazard;
}

export interface Pasting extends Watching {
  text: string;
  /** How long the box must have shown the text. */
  pauseMs: number;
  pastedAt: number;
  /** How much longer than usual the box may take over it. */
  slowMs: number;
  draft: string | null;
  changedAt: number;
}

export function pasting(text: string, pauseMs: number, now: number, lineMs = 0): Pasting {
  const slowMs = lineMs * text.split("\n").length;
  return { text, pauseMs, slowMs, pastedAt: now, draft: "", changedAt: now, lookedAt: now, stalls: 0 };
}

/** A paste has landed once the box shows all of it and nothing else, in two looks that are `pauseMs` apart. */
export function watchBox(before: Pasting, look: Look): [Pasting, "landed" | Outcome | null] {
  const { text, pauseMs } = before;
  const { draft, now } = look;
  const [watching, lostMs] = stallBefore(before, now);
  const pastedAt = before.pastedAt + lostMs;
  const unchanged = draft === before.draft;
  const state = { ...before, ...watching, pastedAt, draft, changedAt: unchanged ? before.changedAt + lostMs : now };
  const lateBy = now - (pastedAt + PASTE_MS + allowanceMs(text) + before.slowMs);
  const mayYetShow = lateBy < TURN_MS + (look.slowMs ?? 0);

  const hazard = hazardFor(text, look);
  // A screen in the middle of a redraw cannot be read for a moment, and the paste may yet show in front of a dialog.
  const mayPass = hazard?.reason === "unknown" ? lateBy < 0 : look.keys.length > 0 && now < pastedAt + STEADY_MS;
  if (hazard) return [state, mayPass ? null : notSent(hazard.reason, hazard.message)];
  if (draft === null)
    return [state, lateBy < 0 ? null : notSent("no-input-box", "the input box can no longer be seen.")];
  // In an empty box the key would send the agent's own suggestion.
  if (draft === "") return [state, mayYetShow ? null : notSent("dropped", "it never showed in the input box.")];

  if (boxHolds(draft, text) && !boxLostStart(draft, text) && boxShowsEnd(draft, text))
    return [state, unchanged && now >= state.changedAt + pauseMs ? "landed" : null];
  // The rest of it may still be on its way, but someone else's text is not.
  const givenUp = boxHolds(draft, text)
    ? lateBy > TURN_MS || (lateBy > 0 && now > state.changedAt + STEADY_MS)
    : lateBy > 0 || now > state.changedAt + STEADY_MS;
  return [state, givenUp ? notSent("draft", "the input box holds other text, or only a part of it.") : null];
}

export interface Sending extends Watching {
  text: string;
  command: boolean;
  turnBefore: number;
  wasWorking: boolean;
  /** The text is in the input box. Otherwise Radar's extension has it. */
  byBox: boolean;
  /** More than one key cannot send it twice. */
  bearsRepeats?: boolean | undefined;
  startedAt: number;
  deadline: number;
  presses: number;
  nextPressAt: number;
  /** The empty rows in the box at the last press. */
  blankRows: number;
  /** The box has been seen without it. */
  leftBox: boolean;
  /** Since when the agent has had its say, or ended a turn, with no record of the prompt. */
  quietSince: number | null;
}

export function sending(
  facts: Pick<Sending, "text" | "command" | "turnBefore" | "wasWorking" | "byBox" | "bearsRepeats">,
  now: number,
): Sending {
  const deadline = now + TURN_MS + allowanceMs(facts.text);
  const times = { startedAt: now, deadline, nextPressAt: now, lookedAt: now };
  return { ...facts, ...times, presses: 0, blankRows: 0, stalls: 0, leftBox: false, quietSince: null };
}

function turnedAway(reason: string | null): Outcome {
  const message = `One of the agent's hooks rejected the prompt, so its model never saw it${reason ? `: ${reason}` : "."}`;
  return { status: "refused", reason: "hook", message, turn: null };
}

/** The receipt that the agent's own word gives, if that is its last. */
function byWord({ byBox, command, wasWorking, turnBefore }: Sending, word: Word, look: Look): Outcome | null {
  if (word.refusal !== null) return turnedAway(word.refusal);
  if (!word.final || word.likeness === "other") return null;
  // Only the box can take a person's keys. What an extension's user makes of a prompt is their own affair.
  if (word.likeness === "changed" && byBox && !command)
    return unconfirmed(
      "changed",
      "The agent took the prompt, but its text was changed, perhaps by someone typing there.",
    );
  if (word.likeness === "cut") return unconfirmed("cut", "The agent took only a part of the prompt.");
  // Its record can come before the turn shows.
  const turn = wasWorking || command ? word.turn : turnBefore + 1;
  if (look.turn < (turn ?? 0)) return null;
  return { status: look.reportsPrompts ? "accepted" : "observed", reason: null, message: null, turn };
}

/** The receipt for a prompt that was seen to go in, once no more word of it is to be expected. */
function bySight(state: Sending, word: Word, look: Look): Outcome | null {
  const { now, turn, reportsPrompts, recordsPrompts } = look;
  const started = turn > state.turnBefore;
  const { leftBox, wasWorking } = state;
  const seen: Outcome = { status: "observed", reason: null, message: null, turn: started || wasWorking ? turn : null };
  // A command, or a prompt that joins a running turn, starts no turn. It shows only by leaving the box.
  // One that is sent at rest may put a picker in the box's place.
  const picker = !wasWorking && look.hazard?.reason === "blocked:dialog";
  if (state.command) return started || leftBox || picker ? seen : null;

  const reported = word.turn !== null;
  const overdue = now > state.deadline;
  if (wasWorking && !reported) {
    const mayReport = (reportsPrompts || recordsPrompts) && now < state.startedAt + REPORT_MS;
    return (started || leftBox) && !mayReport ? seen : null;
  }
  if (!started && !reported) return null;
  if (word.final) return started || wasWorking ? seen : null;
  if (!recordsPrompts) return !reportsPrompts || word.likeness === "other" || !look.inTurn || overdue ? seen : null;
  // Its record can be missing, as when saving is turned off. A turn that got as far as a dialog or its end then has to do.
  if (state.quietSince === null || now < state.quietSince + STEADY_MS) return null;
  if (boxHolds(look.draft ?? "", state.text)) return turnedAway(null);
  return byWord(state, { ...word, final: reported }, look) ?? seen;
}

function givenUp(state: Sending, word: Word, look: Look, holds: boolean): Outcome | null {
  if (!look.running) return unconfirmed("exited", "The agent exited while the prompt was being sent.");
  const withHooks = look.recordsPrompts && (word.turn !== null || look.turn > state.turnBefore);
  // An agent may keep a prompt that it has taken in its box, until it has made a conversation for it.
  const slowMs = holds && state.presses === 0 ? 0 : (look.slowMs ?? 0);
  if (look.now <= state.deadline + (withHooks ? HOOKS_MS : slowMs)) return null;
  if (withHooks)
    return unconfirmed("hook", "The agent has not recorded the prompt. One of its hooks may still be running.");
  if (!holds) return unconfirmed("no-turn", "The prompt was sent, but no turn was seen to start.");
  if (state.presses > 0)
    return unconfirmed("enter-ignored", "The prompt is still in the input box, which ignored the key that sends it.");
  return notSent("working", "the agent began to work, and the key that sends it could now answer a dialog.");
}

/** What to do next: press a key, give the receipt, or look again. */
export function watchTurn(before: Sending, word: Word, look: Look): [Sending, SubmitKey | Outcome | null] {
  const { now, draft, keys } = look;
  const { text, presses } = before;
  const holds = before.byBox && boxHolds(draft ?? "", text);
  const spoke = word.turn !== null || look.turn > before.turnBefore;
  // Claude Code puts a prompt that a hook turned away back in its box.
  const quiet = spoke && (!look.inTurn || look.hazard !== null || (holds && before.wasWorking));
  const loadedBy = Math.min(now + TURN_MS, before.startedAt + LOADING_MS);
  // On a busy machine OpenCode's screen is blank for seconds after its first prompt.
  const isBlank = presses > 0 && draft === null && (look.hazard?.reason ?? "unknown") === "unknown";
  // A dialog hides the box, with the text still in it.
  const leaves = !before.leftBox && presses > 0 && draft !== null && !holds;
  const [watching, lostMs] = stallBefore(before, now);
  const deadline = before.deadline + lostMs;
  const state: Sending = {
    ...before,
    ...watching,
    leftBox: before.leftBox || leaves,
    quietSince: quiet ? (before.quietSince ?? now) : null,
    deadline: look.loading || isBlank || (leaves && look.slowMs) ? Math.max(deadline, loadedBy) : deadline,
  };

  const untouched = before.byBox && presses === 0;
  const hazard = hazardFor(text, look);
  const outcome = untouched ? null : (byWord(state, word, look) ?? bySight(state, word, look));
  if (outcome) return [state, outcome];
  if (
    hazard &&
    hazard.reason !== "unknown" &&
    before.byBox &&
    !state.leftBox &&
    !spoke &&
    (untouched || now > before.startedAt + REPORT_MS)
  )
    return [
      state,
      untouched
        ? notSent(hazard.reason, hazard.message)
        : unconfirmed(
            hazard.reason,
            `A dialog opened while the prompt was being sent. The prompt may still be in the input box. ${hazard.message}`,
          ),
    ];
  const failure = givenUp(
    state,
    untouched ? NO_WORD : word,
    untouched ? { ...look, turn: before.turnBefore } : look,
    holds,
  );
  if (failure) return [state, failure];

  const key = keys[Math.min(presses, keys.length - 1)];
  const due = holds && boxShowsEnd(draft ?? "", text) && !hazard && now >= before.nextPressAt;
  // A new empty row shows that the last key was read, and became a line break.
  const { blankRows = 0 } = look;
  const mayRepeat = before.bearsRepeats || blankRows > before.blankRows;
  if (!key || !due || (!untouched && (spoke || state.leftBox || !mayRepeat))) return [state, null];
  const wait = REPEAT_MS * 2 ** presses + allowanceMs(text) / 4;
  return [{ ...state, presses: presses + 1, blankRows, nextPressAt: now + wait }, key];
}
