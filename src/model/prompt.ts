// What may be sent as a prompt, and in what form it goes into an input box.

/** How one kind of agent takes input. */
export interface InputSpec {
  /** The least time between a paste and its Enter. */
  enterPauseMs: number;
  interruptKeys: readonly string[];
  /** Paste in pieces this small, if no more than `most` are needed. */
  pieces?: { maxLength: number; maxLineBreaks: number; most: number };
  /** The text to paste, or why its input box cannot take this one. */
  forBox?(text: string): string | Refusal;
  /** The key that opens a question's field for words, where selecting its choice does not. */
  openField?: string;
  /** Radar's extension, where it is loaded, takes prompts without the input box. */
  inbox?: boolean;
}

export interface Refusal {
  reason: string;
  message: string;
}

export const MAX_PROMPT_BYTES = 512 * 1024;

export function withLineFeeds(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

/** Agents trim a prompt before they look for these signs. */
export function isCommand(text: string): boolean {
  return /^\s*[/!]/.test(text);
}

/** Why this text, with its line ends already normalised, cannot go to any agent. */
export function refuseText(text: string, asCommand: boolean): Refusal | null {
  if (text.trim() === "") return { reason: "empty", message: "The prompt is empty." };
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
  if (isCommand(text) && !asCommand) {
    const message = `The agent would run text that starts with "${text.trim()[0]}" as a command of its own. Reword it, or pass --as-command.`;
    return { reason: "command", message };
  }
  return null;
}

/** With a trailing space where Enter would otherwise take a completion, or continue the line, and send nothing. */
export function boxText(text: string): string {
  let start = text.length;
  while (start > 0 && !/\s/.test(text[start - 1] ?? "")) start--;
  const lastWord = text.slice(start);
  return /^[@$]|^[^\p{L}\p{N}]+@|\\$/u.test(lastWord) ? `${text} ` : text;
}

/** Cuts text into pastes that join to exactly that text. */
export function pastePieces(text: string, limits: InputSpec["pieces"]): string[] {
  if (!limits || text.length > limits.maxLength * limits.most) return [text];
  const pieces: string[] = [];
  let piece = "";
  let breaks = 0;
  for (const { segment } of new Intl.Segmenter().segment(text)) {
    // A tab widens to four spaces before the agent measures the paste.
    const width = piece.length + 3 * (piece.split("\t").length - 1);
    if (width >= limits.maxLength || (segment === "\n" && breaks === limits.maxLineBreaks)) {
      if (pieces.push(piece) >= limits.most) return [text];
      [piece, breaks] = ["", 0];
    }
    piece += segment;
    if (segment === "\n") breaks++;
  }
  return [...pieces, piece];
}

/** Only letters and digits survive every input box unchanged: wrapping, tabs and emoji do not. */
function essence(text: string): string {
  return text.normalize("NFC").replace(/[^\p{L}\p{N}]+/gu, "");
}

const PASTE_PLACEHOLDER = /\[\s*(?:paste|\.\.\.truncated)[^\]]{0,80}\]/giu;

/** Whether an input box shows this prompt, or the part of it that fits, and nothing else. */
export function boxHolds(draft: string, prompt: string): boolean {
  if (draft.trim() === "") return false;
  const whole = essence(prompt);
  return draft.split(PASTE_PLACEHOLDER).every((part) => whole.includes(essence(part)));
}

/** Whether what an agent reported as its prompt is this one, whatever it wrapped around it. */
export function reportsPrompt(reported: string, prompt: string): boolean {
  return essence(reported).includes(essence(prompt));
}

/** Whether the whole paste has arrived: the box shows its last words, or a placeholder for it. */
export function boxShowsEnd(draft: string, prompt: string): boolean {
  if (draft.trim() === "") return false;
  return draft.search(PASTE_PLACEHOLDER) !== -1 || essence(draft).endsWith(essence(prompt.slice(-200)).slice(-40));
}

/** Whether a transcript has grown by this prompt and a reply to it: a whole turn, too short to have been seen. */
export function showsReply(before: string, after: string, prompt: string): boolean {
  const opening = essence(prompt.trimStart().split("\n", 1)[0] ?? "").slice(0, 24);
  const shown = essence(after);
  const at = opening === "" || before === after ? -1 : shown.lastIndexOf(opening);
  return at !== -1 && !essence(prompt).startsWith(shown.slice(at));
}

/** A box too short to have scrolled, that lacks the prompt's beginning, has lost it. */
export function boxLostStart(draft: string, prompt: string): boolean {
  if (draft.trim() === "" || draft.search(PASTE_PLACEHOLDER) !== -1 || draft.split("\n").length > 2) return false;
  return !essence(prompt).startsWith(essence(draft));
}
