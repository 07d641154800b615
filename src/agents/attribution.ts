// Which conversation is an agent's own, where its records name no process. Never a guess between two.
import { likeness } from "../model/input-box.ts";
import { lettersOnly } from "./transcripts.ts";

/** What is known of one running agent from its pane. */
export interface Suspect {
  sessionId: string | null;
  /** The last prompt that Radar sent it. */
  sent: { text: string; at: number } | null;
  /** When its pane last showed a turn begin. */
  activeAt: number | null;
  transcript: string;
}

/** The last turn of one conversation. */
export interface Candidate {
  id: string;
  prompt: string;
  /** The latest time at which the prompt can have been written. */
  promptedBy: number;
  answer: string | null;
}

/** How long after a prompt is written a pane may first be seen at work. */
export const SEEN_WITHIN_MS = 2000;
const SAMPLE = 40;

const showsEnd = (shown: string, text: string | null): boolean => {
  const end = lettersOnly(text?.slice(-10 * SAMPLE) ?? "").slice(-SAMPLE);
  return end !== "" && shown.includes(end);
};

/** Whether this agent may have had that turn. */
function fits({ sent, activeAt, transcript }: Suspect, { prompt, promptedBy, answer }: Candidate): boolean {
  if (sent && promptedBy >= sent.at && likeness(prompt, sent.text) === "same") return true;
  // Its last turn was Radar's prompt, and this is another.
  if (sent && (activeAt ?? 0) < sent.at + SEEN_WITHIN_MS) return false;
  const shown = lettersOnly(transcript);
  // A prompt can scroll away, and a short answer is common to many.
  if (showsEnd(shown, answer) && (lettersOnly(answer ?? "").length >= SAMPLE || showsEnd(shown, prompt))) return true;
  const showsPrompt = showsEnd(shown, prompt) || showsEnd(shown, prompt.slice(0, SAMPLE));
  return showsPrompt && activeAt !== null && promptedBy >= activeAt - SEEN_WITHIN_MS;
}

/** The conversation that its last turn belongs to, or null if that is not sure. `rivals`: the others of its kind. */
export function attribute(agent: Suspect, rivals: readonly Suspect[], candidates: readonly Candidate[]): string | null {
  const fitting = candidates.filter((one) => fits(agent, one));
  if (fitting.some(({ id }) => id === agent.sessionId)) return agent.sessionId;
  const free = fitting.filter(({ id }) => !rivals.some(({ sessionId }) => sessionId === id));
  const contenders = rivals.filter((rival) => {
    const own = candidates.filter((one) => fits(rival, one));
    return !own.some(({ id }) => id === rival.sessionId) && own.some((one) => free.includes(one));
  });
  if (free.length === 1 && contenders.length === 0) return free[0]?.id ?? null;
  // They had the same prompt at the same time. Only an answer that no other pane shows tells them apart.
  if (free.length <= contenders.length || free.some(({ answer }) => answer === null)) return null;
  const shownBy = ({ transcript }: Suspect): Candidate[] =>
    free.filter(({ answer }) => showsEnd(lettersOnly(transcript), answer));
  const [only, ...others] = shownBy(agent);
  return only && others.length === 0 && !contenders.some((rival) => shownBy(rival).includes(only)) ? only.id : null;
}
