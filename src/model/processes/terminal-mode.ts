/** `raw`: a program has taken the terminal over. `line`: the line discipline is still in use. */
export type TerminalMode = "raw" | "line";

/** From settings in the words of `stty -a`. A password prompt has no echo either, but still reads lines. */
export function terminalMode(settings: string): TerminalMode | null {
  const words = new Set(settings.split(/[\s;]+/));
  if (words.has("-icanon") && words.has("-echo")) return "raw";
  return words.has("icanon") || words.has("-icanon") ? "line" : null;
}
