// What may be sent as a prompt.

export interface Refusal {
  reason: string;
  message: string;
}

export const MAX_PROMPT_BYTES = 512 * 1024;

export function withLineFeeds(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

/** What a Run's first prompt has before its goal, and after it. */
export const GOAL = {
  opening: "The goal:\n",
  terms: "The work is done only when Radar runs these checks in this directory, and all pass:",
};

/** A prompt as rows and titles show it: of a Run's first, only the goal. */
export function taskIn(prompt: string): string {
  const end = prompt.startsWith(GOAL.opening) ? prompt.lastIndexOf(GOAL.terms) : -1;
  return end < 0 ? prompt : prompt.slice(GOAL.opening.length, end).trim();
}

/** Agents drop characters that draw nothing, and trim a prompt, before they look for a command in it. */
function visible(text: string): string {
  return text.replace(/[\p{Cf}\p{Co}\p{Cn}\p{M}\p{Default_Ignorable_Code_Point}\u2800]/gu, "").trim();
}

/** The sign or the word that makes an agent run this text itself. */
function commandIn(text: string): string | null {
  return /^[/!]|^(?:exit|quit|:w?q!?)$/i.exec(visible(text))?.[0] ?? null;
}

export function isCommand(text: string): boolean {
  return commandIn(text) !== null;
}

/** Why this text, with its line ends already normalised, cannot go to any agent. */
export function refuseText(text: string, asCommand: boolean): Refusal | null {
  if (visible(text) === "") return { reason: "empty", message: "The prompt is empty." };
  const bytes = new TextEncoder().encode(text).length;
  if (bytes > MAX_PROMPT_BYTES) {
    const message = `The prompt has ${bytes} bytes, and the limit is 512 KiB. Save it in a file, and ask the agent to read that.`;
    return { reason: "too-large", message };
  }
  const control = /[^\P{Cc}\t\n]/u.exec(text);
  if (control) {
    const code = control[0].charCodeAt(0).toString(16).toUpperCase().padStart(4, "0");
    const line = text.slice(0, control.index).split("\n").length;
    const message = `Line ${line} of the prompt holds the control character U+${code}, which a terminal would take as a key. Remove it, and send UTF-8 text.`;
    return { reason: "control-character", message };
  }
  const command = asCommand ? null : commandIn(text);
  if (!command) return null;
  const danger =
    command.length === 1
      ? `The agent would run text that starts with "${command}" as a command of its own.`
      : `An agent may take "${command}" as the command to quit.`;
  return { reason: "command", message: `${danger} Reword it, or pass --as-command.` };
}
